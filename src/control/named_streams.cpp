#include <fmt/ranges.h>

#include <map>
#include <mutex>
#include <tuple>

#include "base/fork.hpp"
#include "runtime/stream_state.hpp"

namespace rill {
namespace detail {
namespace {

constexpr int most_streams_to_a_name = 1 << 16;

struct NamedStreams {
  static NamedStreams& get() {
    refuse_in_forked_child();
    static auto* const instance = new NamedStreams;
    return *instance;
  }

  std::mutex mutex;  ///< Guards `roles`.
  std::map<const Engine*, std::map<std::string, std::vector<Stream>, std::less<>>> roles;
};

const char* name_of(Priority priority, const Origin& origin) {
  constexpr std::array names{"normal", "high", "highest"};
  const auto at = static_cast<std::size_t>(priority);
  if (at >= names.size()) fail<Error>(origin, "the priority is {}, but it takes one of {}", at, fmt::join(names, ", "));
  return names[at];
}

}  // namespace
}  // namespace detail

std::vector<Stream> Device::streams(std::string_view name, int count, std::optional<Priority> priority,
                                    CallSite site) const {
  using namespace detail;
  const Origin origin{"stream", site};
  const char* wanted = name_of(priority.value_or(Priority::normal), origin);
  if (name.empty()) fail<Error>(origin, "the name is empty");
  if (count < 1 || count > most_streams_to_a_name) {
    fail<Error>(origin, "the count is {}, but a name has from 1 to {} streams", count, most_streams_to_a_name);
  }
  NamedStreams& all = NamedStreams::get();
  const std::lock_guard lock(all.mutex);
  std::vector<Stream>& role = all.roles[engine_][std::string(name)];
  const Priority given = role.empty() ? priority.value_or(Priority::normal) : role.front().priority();
  if (priority && priority != given) {
    fail<Error>(origin, "'{}' was made with the priority {}, not {}; choose another name", name, name_of(given, origin),
                wanted);
  }
  while (std::ssize(role) < count) {
    role.emplace_back(Ref<Counted>(new StreamState(*engine_, std::string(name), static_cast<int>(role.size()), given)));
  }
  return {role.begin(), role.begin() + count};
}

Stream Device::stream(std::string_view name, std::optional<Priority> priority, CallSite site) const {
  return streams(name, 1, priority, site).front();
}

Stream Device::find_stream(std::string_view name, int index, CallSite site) const {
  using namespace detail;
  NamedStreams& all = NamedStreams::get();
  const std::lock_guard lock(all.mutex);
  const auto& roles = all.roles[engine_];
  const auto found = roles.find(name);
  if (found != roles.end() && index >= 0 && index < std::ssize(found->second)) return found->second[index];
  std::vector<std::string> known;
  known.reserve(roles.size());
  for (const auto& [role, members] : roles) known.push_back(fmt::format("'{}' 0 to {}", role, members.size() - 1));
  fail<Error>({"find_stream", site}, "{} has no stream '{}' {}; it has {}", this->name(), name, index,
              known.empty() ? "none" : fmt::format("{}", fmt::join(known, ", ")));
}

Stream Device::wrap(ForeignStream foreign, Priority priority, CallSite site) const {
  using namespace detail;
  const Origin origin{"wrap", site};
  name_of(priority, origin);
  if (!engine_->needs_handshake(foreign, origin)) foreign = ForeignStream::none();
  return Stream(Ref<Counted>(new StreamState(*engine_, "wrapped", 0, priority, foreign)));
}

}  // namespace rill
