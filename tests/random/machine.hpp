#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <rill/array.hpp>
#include <rill/stream.hpp>
#include <string>
#include <vector>

#include "random/model.hpp"
#include "support/gate.hpp"

namespace rill::test {

/// What an element's new value may depend on.
struct Operands {
  Word old;
  Word x;  ///< From the first input.
  Word y;  ///< From the second.
  Word index;
};

enum class Write { update, overwrite };

/// Runs a program on a device and on the model, step by step, and throws at the first difference that a read shows.
class Machine {
 public:
  struct Options {
    bool starved = false;  ///< Allocations fail at random, on `sim`. Any result may then be lost, but none wrong.
    double room = 0;       ///< If not 0, the device's memory is limited to this many times the largest array.
  };

  Machine(Device device, Options options) : device_(device), options_(options) {}
  void run(const Program& program);

  // The rest serves the operations.

  Device device() const { return device_; }
  Array<Word>& array(int slot) { return arrays_[slot]; }
  ModelArray& model(int slot) { return models_[slot]; }
  const Shape& first_shape(int slot) const { return first_shapes_[slot]; }

  Slice<Word> slice(const Region& region);
  /// The first input, or a copy of it if it shares an element with the target.
  Slice<const Word> separate_input(const Step& step);
  Contents expected(const Region& region) const { return models_[region.slot].read(region); }
  Contents expected_input(const Step& step, std::size_t number) const;

  /// Gives each element of the model's target `formula(Operands)`.
  template <class Formula>
  void model_elementwise(const Step& step, Write write, Formula formula) {
    Contents result = expected(step.target);
    if (write == Write::overwrite) result.health = Health::clean;
    const Contents x = expected_input(step, 0);
    const Contents y = expected_input(step, 1);
    result.health = std::max({result.health, x.health, y.health});
    Word index = 0;
    for (Word& value : result.values) {
      value = formula(
          Operands{value, x.values.empty() ? 0 : x.values[index], y.values.empty() ? 0 : y.values[index], index});
      ++index;
    }
    model(step.target.slot).write(step.target, result);
  }

  /// Checks what `read` returns or throws, and returns whether it gave values.
  bool check(const Contents& expected, const std::function<Values()>& read);
  void check_later(Contents expected, Future<Values> future);
  /// A failure whose future was dropped could be thrown by any wait, which the model does not follow.
  void keep(Future<> future) { kept_.push_back(std::move(future)); }

  /// The gate that stays shut until open_gate(), which must come before any wait.
  Gate& gate() { return *gate_; }
  void open_gate() { gate_ = std::make_unique<Gate>(); }
  /// Waits for everything, and reads the failures that programs cause.
  void sync();

 private:
  struct PendingCheck {
    Contents expected;
    Future<Values> future;
    std::string place;
  };

  void run(const Block& block);
  void run(const Step& step);
  void fail_allocations(std::uint64_t count, std::uint64_t after = 0);
  void check_arrays();
  std::string place() const;

  Device device_;
  Options options_;
  std::vector<Shape> first_shapes_;
  std::vector<Array<Word>> arrays_;
  std::vector<ModelArray> models_;
  std::vector<Stream> streams_;  ///< Some programs put their steps on these.
  std::vector<PendingCheck> pending_;
  std::vector<Future<>> kept_;
  std::unique_ptr<Gate> gate_ = std::make_unique<Gate>();
  std::size_t block_ = 0;
  int pass_ = 0;
  std::size_t step_ = 0;
};

/// Values that differ from each other, and from those of other salts.
Values pattern(std::int64_t count, Word salt);

}  // namespace rill::test
