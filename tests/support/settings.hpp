#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace rill::test {

inline bool is_sequential() {
  const char* mode = std::getenv("RILL_MODE");
  return mode != nullptr && std::string_view(mode) == "sequential";
}

inline std::uint64_t number_from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace rill::test
