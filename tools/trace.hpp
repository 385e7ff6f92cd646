// What the `rill` command makes of a file that RILL_TRACE named. Times are in seconds.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace rill::tool {

struct Trace {
  struct Call {
    std::string name;
    std::string site;

    auto operator<=>(const Call&) const = default;
  };

  struct Launch {
    Call call;
    bool is_copy;
    std::int64_t ops;
    std::vector<std::size_t> after;
    /// A replay is timed whole, and shared out by the shortest of each launch's own times.
    double shortest = 0;
    double seconds = 0;
    std::int64_t runs = 0;
  };

  struct Plan {
    std::string device;
    std::int64_t source = 0;  ///< Those of a device that share it are one Plan, at several places in the program.
    std::vector<Launch> launches;
    double replay_seconds = 0;
    std::int64_t replays = 0;
  };

  struct Interval {
    double start;
    double end;
    const Call* call = nullptr;
  };

  struct Device {
    std::vector<Interval> kernels;  ///< And replays.
    std::vector<Interval> copies;
  };

  std::map<std::int64_t, Plan> plans;
  std::map<std::string, Device> devices;
  std::map<std::string, std::vector<Interval>> host;  ///< By category.
  /// Each call of the host's, with the launches that fusion would have saved but for it.
  std::map<Call, std::int64_t> calls;
};

/// Throws Error, with the cause, if the file is no trace of Rill's.
Trace read_trace(const std::string& path);

std::string report(const Trace& trace);
/// Without `number`, the Plan that took the most time.
std::string graph(const Trace& trace, const std::string& number);

}  // namespace rill::tool
