#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/options.hpp"
#include "harness/row.hpp"

namespace bench {

struct Report {
  Options options;
  std::string device_name;  ///< The card or processor.
  std::vector<std::pair<std::string, Outcome>> outcomes;
};

/// Replaces the file. Throws if it cannot be written.
void write_json(const Report& report, const std::string& path);

}  // namespace bench
