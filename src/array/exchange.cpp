#include "array/exchange.hpp"

namespace rill::detail {

bool needs_handshake(Engine& engine, ForeignStream stream, const Origin& origin) {
  if (stream.number() < -1) {
    fail<Error>(origin,
                "the stream is {}, but it takes 1 or 2 for a default stream, -1 for none, or a stream's address",
                stream.number());
  }
  return engine.backend().traits().foreign_streams && stream != ForeignStream::none();
}

void refuse_exchange(const std::string& reason, const char* operation, CallSite site) {
  fail<Error>({operation, site}, "{}", reason);
}

Device device_for_exchange(const std::string& name, const char* operation, CallSite site) {
  try {
    return Device(name);
  } catch (const Error&) {
    std::rethrow_exception(with_origin(std::current_exception(), {operation, site}));
  }
}

}  // namespace rill::detail
