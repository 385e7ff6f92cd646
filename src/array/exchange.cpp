#include <rill/detail/exchange.hpp>

#include "base/message.hpp"

namespace rill::detail {

void refuse_exchange(const std::string& reason, const char* operation, CallSite site) {
  fail<Error>({operation, site}, "{}", reason);
}

Device device_for_exchange(const std::string& name, const char* operation, CallSite site) {
  return blaming({operation, site}, [&] { return Device(name); });
}

}  // namespace rill::detail
