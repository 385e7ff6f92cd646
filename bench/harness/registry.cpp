#include "harness/registry.hpp"

namespace bench {
namespace {

std::vector<Benchmark>& registry() {
  static std::vector<Benchmark> all;
  return all;
}

}  // namespace

Registration::Registration(const char* name, const char* summary, Outcome (*run)(const Options&)) noexcept {
  registry().push_back({name, summary, run});
}

const std::vector<Benchmark>& benchmarks() { return registry(); }

}  // namespace bench
