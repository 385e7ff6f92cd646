#pragma once

#include <cstdint>

namespace rill {

/// A stream that another library owns, numbered as DLPack's Python protocol numbers them. `cpu` ignores it.
class ForeignStream {
 public:
  /// CUDA's legacy default stream.
  constexpr ForeignStream() = default;
  /// A cudaStream_t or CUstream. Null is the legacy default stream.
  ForeignStream(void* stream) noexcept : number_(stream == nullptr ? 1 : reinterpret_cast<std::intptr_t>(stream)) {}

  /// The `stream` argument of `__dlpack__`: 1 or 2 for a default stream, -1 for none, or a stream's address.
  static constexpr ForeignStream from_number(std::intptr_t number) noexcept {
    ForeignStream stream;
    if (number != 0) stream.number_ = number;
    return stream;
  }
  /// The default stream of the calling thread.
  static constexpr ForeignStream per_thread() noexcept { return from_number(2); }
  /// No handshake: the caller orders the two libraries' work.
  static constexpr ForeignStream none() noexcept { return from_number(-1); }

  constexpr std::intptr_t number() const noexcept { return number_; }
  friend constexpr bool operator==(ForeignStream, ForeignStream) = default;

 private:
  std::intptr_t number_ = 1;
};

}  // namespace rill
