#pragma once

// What a remote device's two ends say to each other. Both run the same build of Rill, so values travel as their bytes.

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "base/bytes.hpp"

namespace rill::detail::net {

/// A packet of these starts with the device's place among its rank's. Those from `allocate` on are answered.
enum class Request : std::uint8_t {
  run,
  upload,
  download,
  wait,
  mark,
  replay,
  free,
  drop_graph,
  allocate,
  compile,
  build,
  bake,
  channel_upload,
  channel_download,
  channel_run,
  nothing
};

/// A packet has one of these.
enum class Reply : std::uint8_t { answer, reached, downloaded, lost };
enum class Refusal : std::uint8_t { none, compile, device };

inline constexpr int request_tag = 0;
/// Replies have a tag for each device.
constexpr int reply_tag(int device) { return 1 + device; }

/// Tells the device's addresses from the client's own. Applied again, it gives the address back.
constexpr std::uintptr_t flip(std::uintptr_t address) { return address == 0 ? 0 : address ^ std::uintptr_t{1} << 62; }
constexpr bool is_remote(std::uintptr_t address) { return (address >> 62 & 1) != 0; }

class Packet {
 public:
  explicit Packet(std::size_t size_bytes = 0) : bytes_(size_bytes) {}

  template <class... T>
  Packet& put(const T&... values) {
    (put_one(values), ...);
    return *this;
  }

  template <class... T>
  void take(T&... values) {
    (take_one(values), ...);
  }

  template <class T>
  T take() {
    T value{};
    take_one(value);
    return value;
  }

  /// Of any contiguous range that was put. It lasts as long as the packet.
  std::span<std::byte> take_bytes() { return next(take<std::uint64_t>()); }

  bool is_read() const { return read_bytes_ == bytes_.size(); }
  std::size_t size_bytes() const { return bytes_.size(); }
  std::byte* data() { return bytes_.data(); }

  /// Null if none has come. Gives its sender too.
  static std::optional<std::pair<int, Packet>> receive(MPI_Comm ranks, int from, int tag);

 private:
  std::span<std::byte> next(std::size_t size_bytes) {
    return {data() + std::exchange(read_bytes_, read_bytes_ + padded_size(size_bytes)), size_bytes};
  }
  static std::size_t padded_size(std::size_t size_bytes) { return (size_bytes + 7) / 8 * 8; }

  void append(const void* first, std::size_t size_bytes) {
    const auto* bytes = static_cast<const std::byte*>(first);
    bytes_.insert(bytes_.end(), bytes, bytes + size_bytes);
    bytes_.resize(padded_size(bytes_.size()));
  }

  template <class T>
  void put_one(const T& value) {
    if constexpr (!requires { value.data(); }) {
      static_assert(std::is_trivially_copyable_v<T>);
      append(&value, sizeof(T));
    } else if constexpr (std::is_trivially_copyable_v<std::remove_pointer_t<decltype(value.data())>>) {
      put_one(std::uint64_t{value.size() * sizeof(*value.data())});
      append(value.data(), value.size() * sizeof(*value.data()));
    } else {
      put_one(std::uint64_t{value.size()});
      for (const auto& item : value) put_one(item);
    }
  }

  template <class T>
  void take_one(T& value) {
    if constexpr (!requires { value.data(); }) {
      value = load<T>(next(sizeof(T)).data());
    } else if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      const std::span<std::byte> bytes = take_bytes();
      value.resize(bytes.size() / sizeof(typename T::value_type));
      std::ranges::copy(bytes, reinterpret_cast<std::byte*>(value.data()));
    } else {
      value.resize(take<std::uint64_t>());
      for (auto& item : value) take_one(item);
    }
  }

  std::vector<std::byte> bytes_;
  std::size_t read_bytes_ = 0;
};

/// Calls `visit` with all the members, so that the two ends cannot differ in them.
template <class Source, class Visit>
void kernel_members(Source& source, Visit visit) {
  auto& [entry, text, block_size, work_per_block, contract, fast_math, size_bytes, addresses] = source;
  visit(entry, text, block_size, work_per_block, contract, fast_math, size_bytes, addresses);
}

template <class Source, class Visit>
void native_members(Source& source, Visit visit) {
  auto& [path, text, folder, options, preamble, is_okl, paths_first, waits_first] = source;
  visit(path, text, folder, options, preamble, is_okl, paths_first, waits_first);
}

}  // namespace rill::detail::net
