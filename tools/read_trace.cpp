#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <rill/error.hpp>

#include "trace.hpp"

namespace rill::tool {
namespace {

using nlohmann::json;

class Reader {
 public:
  void take(const json& event) {
    const std::string category = event.value("cat", "");
    const std::string name = event.at("name");
    const json& details = event.at("args");
    if (name == "rill_trace" && category.empty()) is_rills_ = details.at("format") == 1;
    if (name == "process_name" && category.empty()) groups_[event.at("pid")] = details.at("name");
    if (category.empty()) return;
    if (category == "plan") return add_plan(event, details);
    if (category == "cut")
      return static_cast<void>(trace_.calls[call_of(name, details)] += details.at("launches").get<std::int64_t>());
    const double start = event.at("ts").get<double>() / 1e6;
    const double seconds = event.at("dur").get<double>() / 1e6;
    if (!details.contains("plan"))
      return trace_.host[category].push_back(
          {start, start + seconds, &trace_.calls.try_emplace(call_of(name, details)).first->first});

    Trace::Plan& plan = trace_.plans.at(details.at("plan"));
    Trace::Device& device = trace_.devices[plan.device];
    (category == "copy" ? device.copies : device.kernels).push_back({start, start + seconds});
    if (category == "replay") return static_cast<void>(++plan.replays, plan.replay_seconds += seconds);
    Trace::Launch& launch = plan.launches.at(details.at("launch"));
    launch.shortest = launch.runs++ == 0 ? seconds : std::min(launch.shortest, seconds);
    launch.seconds += seconds;
  }

  Trace finish() {
    if (!is_rills_) throw std::invalid_argument("it does not start as one");
    std::map<std::tuple<std::string, std::int64_t, std::size_t>, double> known;
    for (auto& [number, plan] : trace_.plans) {
      for (std::size_t at = 0; at < plan.launches.size(); ++at) {
        Trace::Launch& launch = plan.launches[at];
        double& shortest = known[{plan.device, plan.source, at}];
        launch.shortest = shortest = launch.runs > 0 ? launch.shortest : shortest;
      }
      const auto weight = [](const Trace::Launch& launch) { return launch.shortest + 1e-9; };
      double all = 0;
      for (const Trace::Launch& launch : plan.launches) all += weight(launch);
      for (Trace::Launch& launch : plan.launches) {
        launch.seconds += plan.replay_seconds * weight(launch) / all;
        launch.runs += plan.replays;
      }
    }
    return std::move(trace_);
  }

 private:
  static Trace::Call call_of(const std::string& name, const json& details) { return {name, details.at("site")}; }

  void add_plan(const json& event, const json& details) {
    Trace::Plan& plan = trace_.plans[details.at("plan")];
    plan.source = details.at("source");
    plan.device = groups_.at(event.at("pid"));
    for (const json& launch : details.at("launches"))
      plan.launches.push_back(
          {call_of(launch.at("name"), launch), launch.at("cat") == "copy", launch.at("ops"), launch.at("after")});
  }

  Trace trace_;
  std::map<int, std::string> groups_;
  bool is_rills_ = false;
};

}  // namespace

Trace read_trace(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw Error(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  try {
    Reader reader;
    // Each event is dropped once it is read, so that a large file is never in memory.
    std::ignore = json::parse(file, [&](int depth, json::parse_event_t what, const json& value) {
      const bool is_event = depth == 1 && what == json::parse_event_t::object_end;
      if (is_event) reader.take(value);
      return !is_event;
    });
    return reader.finish();
  } catch (const std::exception& error) {
    throw Error(fmt::format("{} is not a trace of Rill's: {}", path, error.what()));
  }
}

}  // namespace rill::tool
