#include "harness/json_report.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

const char* status_name(Status status) {
  if (status == Status::ok) return "ok";
  return status == Status::skipped ? "skipped" : "failed";
}

Json describe(const Row& row) {
  Json json = {{"name", row.side}, {"status", status_name(row.status)}};
  const auto put = [&](const char* key, const auto& value) {
    if (value) json[key] = *value;
  };
  if (!row.reason.empty()) json["reason"] = row.reason;
  put("steady", row.steady);
  put("spread", row.spread);
  put("first_pass", row.first);
  put("replayed_share", row.replayed);
  put("first_pass_seconds", row.first_seconds);
  put("launches", row.launches);
  if (row.unsettled) json["unsettled"] = true;
  put("copy_share", row.copy_share);
  put("rill_speedup", row.speedup);
  if (!row.target.empty()) json["target"] = row.target;
  put("target_met", row.met);
  if (!row.passes.empty()) json["passes"] = row.passes;
  return json;
}

Json describe(const std::string& name, const Outcome& outcome) {
  Json json = {{"name", name}, {"unit", outcome.unit}, {"sizes", Json::object()}, {"sides", Json::array()}};
  for (const auto& [what, size] : outcome.sizes) json["sizes"][what] = size;
  for (const Row& row : outcome.rows) json["sides"].push_back(describe(row));
  return json;
}

}  // namespace

void write_json(const Report& report, const std::string& path) {
  Json json = {{"device", report.options.device},
               {"device_name", report.device_name},
               {"host_threads", std::thread::hardware_concurrency()},
               {"warmup", report.options.warmup},
               {"repeats", report.options.repeats},
               {"benchmarks", Json::array()}};
  for (const auto& [name, outcome] : report.outcomes) json["benchmarks"].push_back(describe(name, outcome));

  std::ofstream file(path);
  file << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  file.close();
  if (!file) throw std::runtime_error("cannot write the JSON report to '" + path + "'");
}

}  // namespace bench
