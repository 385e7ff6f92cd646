#pragma once

#include <cstddef>
#include <memory>
#include <rill/device.hpp>
#include <rill/foreign_stream.hpp>

#include "support/checks.hpp"

namespace rill::test {

/// Another library on one of Rill's devices, with memory and a stream of its own. It uses none of Rill's ordering.
class Peer {
 public:
  enum class Stream { own, legacy_default, per_thread };

  static std::unique_ptr<Peer> make(Device device, Stream stream = Stream::own);

  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  virtual ForeignStream stream() const = 0;
  /// Queues a copy on the stream.
  virtual void copy(int* to, const int* from, std::size_t count) = 0;
  virtual void synchronize() = 0;
  /// Queues a copy on any stream of the device.
  static void copy_on(Device device, ForeignStream stream, int* to, const int* from, std::size_t count);

  /// Keeps what is queued from here on from running before resume(), where it would otherwise run by itself.
  virtual void stall() {}
  /// Gives work that does not wait for the stream time to run, and lets the stream go on. Returns false if the stall
  /// had given up, because the test's thread was blocked meanwhile.
  virtual bool resume() { return true; }

  /// Memory on the device, aligned to 256 bytes, that lasts as long as the peer. Each waits for the stream.
  int* upload(const Ints& values);
  Ints download(const int* first, std::size_t count);

 protected:
  static constexpr std::size_t capacity = 1 << 17;

  /// `capacity` elements.
  virtual int* memory() = 0;

 private:
  std::size_t used_ = 0;
};

}  // namespace rill::test
