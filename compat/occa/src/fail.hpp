#pragma once

#include <occa/types.hpp>
#include <sstream>

namespace occa::detail {

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw exception(message.str());
}

}  // namespace occa::detail
