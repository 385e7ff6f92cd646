#pragma once

#include <optional>
#include <rill/rill.hpp>
#include <vector>

#include "harness/rill_side.hpp"
#include "program/sides.hpp"

namespace bench {

using Arrays = std::vector<rill::Slice<Word>>;

inline Arrays arrays_of(const Program& program, rill::Device device) {
  auto one = rill::empty<Word>({program.is_one_array ? program.arrays : 0, program.elements}, device);
  std::int64_t row = 0;
  return program.make_arrays([&](const Words& words) {
    rill::Array<Word> own = rill::array(words, device);
    if (program.is_one_array) one.select(0, row) = own;
    return program.is_one_array ? one.select(0, row++) : rill::Slice<Word>(own);
  });
}

/// `Issue` makes one call.
template <class Issue>
class RillProgramSide final : public ProgramSide<RillSide> {
 public:
  RillProgramSide(const Program& program, const std::string& device_name, Timed timed, Issue issue, bool recorded)
      : ProgramSide(program, device_name),
        arrays_(arrays_of(program, device())),
        timed_(timed),
        issue_(issue),
        recorded_(recorded) {
    rill::sync();
  }

  void run() override {
    const auto issue_all = [this] { make_calls([this](const Call& call) { issue_(call, arrays_); }); };
    if (recorded_ && !graph_) graph_ = device().record(issue_all);
    if (recorded_) return graph_->launch().get();
    issue_all();
    if (ends_in_a_read()) return static_cast<void>(arrays_[0].slice(0, 1).item());
    if (timed_ == Timed::to_completion) rill::sync();
  }

  void settle() override {
    if (timed_ == Timed::calls_only) rill::sync();
  }

  Values result() override {
    return concatenate(arrays_, [](const rill::Slice<Word>& array) { return array.to_vector(); });
  }

 private:
  Arrays arrays_;
  Timed timed_;
  Issue issue_;
  bool recorded_;
  std::optional<rill::Graph> graph_;
};

template <class Issue>
std::unique_ptr<Side> make_issuing_side(const Program& program, const std::string& device, Timed timed, Issue issue,
                                        bool recorded = false) {
  return std::make_unique<RillProgramSide<Issue>>(program, device, timed, issue, recorded);
}

}  // namespace bench
