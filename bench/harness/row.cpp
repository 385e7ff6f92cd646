#include "harness/row.hpp"

#include <exception>

namespace bench {

void attempt(Row& row, const Options& options, const std::function<void()>& measure) {
  try {
    if (options.skips(row.side)) throw Unavailable("named by --skip");
    measure();
  } catch (const Unavailable& error) {
    row.status = Status::skipped;
    row.reason = error.what();
  } catch (const std::exception& error) {
    row.status = Status::failed;
    row.reason = error.what();
  }
}

Row attempt(const std::string& side, const Options& options, const std::function<void(Row&)>& measure) {
  Row row{.side = side};
  attempt(row, options, [&] { measure(row); });
  return row;
}

std::optional<double> replayed_share(const std::optional<OpCounts>& before, const std::optional<OpCounts>& after) {
  if (!before || !after || after->issued == before->issued) return std::nullopt;
  return static_cast<double>(after->replayed - before->replayed) / static_cast<double>(after->issued - before->issued);
}

}  // namespace bench
