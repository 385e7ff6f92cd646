// The launch benchmarks differ only in which kernels they call on which arrays. Each is therefore a Program, a list of
// calls, and each side is written once for all of them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <future>
#include <vector>

#include "harness/side.hpp"

// The kernels' arithmetic, as macros so that it also reaches the source that Rill compiles at run time. Each is
// one-to-one in every operand, so a lost, repeated or misordered call shows in the result.
#define BENCH_STIR(x, scalar) ((x) * 1664525U + (scalar))
#define BENCH_SCRAMBLE(x) ((x) ^ ((x) >> 15U))
#define BENCH_BLEND(x, a) BENCH_STIR(x, BENCH_SCRAMBLE(a))
#define BENCH_COMBINE(a, b, c) BENCH_BLEND(BENCH_BLEND(a, b), c)

#define BENCH_TEXT(...) #__VA_ARGS__
#define BENCH_EXPANDED_TEXT(...) BENCH_TEXT(__VA_ARGS__)

namespace bench {

using Word = std::uint32_t;
using Words = std::vector<Word>;

enum class Kernel {
  stir,      ///< out = STIR(out, scalar)
  scramble,  ///< out = SCRAMBLE(out)
  blend,     ///< out = BLEND(out, in[0])
  combine,   ///< out = COMBINE(in[0], in[1], in[2])
};

/// One launch. Arrays are named by number, and no input is the output.
struct Call {
  Kernel kernel = Kernel::stir;
  int count = 0;  ///< It runs on the arrays' first `count` elements.
  unsigned out = 0;
  std::array<unsigned, 3> in = {};
  Word scalar = 1;
  unsigned lane = 0;  ///< The stream that a careful user would pick. Lanes share no array. Rill is not told.
};

using Calls = std::vector<Call>;

struct Program {
  unsigned arrays = 1;
  int elements = 0;  ///< In each array.
  unsigned lanes = 1;
  unsigned threads = 1;         ///< That make the calls, on the sides that allow it: one, or one for each lane.
  bool is_one_array = false;    ///< Rill's arrays are slices of one.
  bool ends_in_a_read = false;  ///< A pass waits by reading the first element of its only array, on the sides that can.
  std::function<Calls(int pass)> calls;  ///< A pure function. All passes have the same length.

  /// The random data that an array starts with.
  [[nodiscard]] Words initial(unsigned array) const { return random_words(elements, array + 1); }

  /// Makes each array from its initial data.
  template <class Make>
  [[nodiscard]] auto make_arrays(const Make& make) const {
    std::vector<decltype(make(Words()))> all;
    all.reserve(arrays);
    for (unsigned array = 0; array < arrays; ++array) all.push_back(make(initial(array)));
    return all;
  }
};

/// A program's result: all of its arrays, end to end, each as `read` returns it.
template <class Arrays, class Read>
Words concatenate(Arrays& arrays, const Read& read) {
  Words all;
  for (auto& array : arrays) {
    const Words words = read(array);
    all.insert(all.end(), words.begin(), words.end());
  }
  return all;
}

/// A side that runs a Program. Each pass's calls are listed before the clock starts.
template <class Base = Side>
class ProgramSide : public Base {
 public:
  template <class... BaseArguments>
  explicit ProgramSide(const Program& program, const BaseArguments&... arguments)
      : Base(arguments...),
        threads_(program.threads),
        ends_in_a_read_(program.ends_in_a_read),
        calls_of_(program.calls) {}

  void prepare(int pass) override { calls_ = calls_of_(pass); }

 protected:
  [[nodiscard]] const Calls& calls() const { return calls_; }

  [[nodiscard]] bool ends_in_a_read() const { return ends_in_a_read_; }

  template <class Make>
  void make_calls(const Make& make) const {
    const auto make_share = [&](unsigned thread) {
      for (const Call& call : calls_) {
        if (threads_ == 1 || call.lane == thread) make(call);
      }
    };
    std::vector<std::future<void>> others;
    for (unsigned thread = 1; thread < threads_; ++thread)
      others.push_back(std::async(std::launch::async, make_share, thread));
    make_share(0);
    for (auto& other : others) other.get();
  }

 private:
  unsigned threads_;
  bool ends_in_a_read_;
  std::function<Calls(int pass)> calls_of_;
  Calls calls_;
};

}  // namespace bench
