#pragma once

#include <string_view>
#include <vector>

#include "harness/options.hpp"
#include "harness/row.hpp"

namespace bench {

struct Benchmark {
  std::string_view name;
  std::string_view summary;
  Outcome (*run)(const Options&);
};

/// A benchmark joins by defining one of these at namespace scope, in a file that CMakeLists.txt lists.
struct Registration {
  Registration(const char* name, const char* summary, Outcome (*run)(const Options&)) noexcept;
};

/// In the order of their files in CMakeLists.txt.
const std::vector<Benchmark>& benchmarks();

}  // namespace bench
