#pragma once

// A kernel as launches: its host code, which Rill interprets, and its nests, which a compiler gets.

#include <optional>

#include "okl/formulas.hpp"
#include "okl/statement.hpp"

namespace rill::detail::okl {

/// What an @outer loop is spread over when only the device can count its iterations.
inline constexpr int strided_blocks = 1024;
/// With @exclusive variables, in a block whose size is not a constant.
inline constexpr int most_exclusive_threads = 1024;

/// A GPU starts smaller blocks more slowly than it can run them.
inline constexpr int joined_threads = 256;

/// One launch: an outermost @outer loop, or a statement outside them, for one thread.
struct Nest {
  /// A parameter after the kernel's own: a `long long` or a `double`.
  struct Extra {
    std::string name;
    Formula value;
  };

  const Statement* root = nullptr;
  Tokens setup;  ///< Declares the host code's variables that it sees. It opens `setup_braces` blocks.
  int setup_braces = 0;
  std::vector<Formula> counts;     ///< Of the @outer loops that are spread over blocks, outermost first.
  std::array<Formula, 3> block{};  ///< Threads along each axis.
  std::int64_t most_threads = 1;   ///< In a block, as far as constants and @max_inner_dims tell.
  std::vector<Extra> extras;
  bool has_exclusives = false;
  bool is_loop_free = false;  ///< For a thread of a GPU.
  bool is_flat = false;       ///< It is one @outer loop, spread exactly, around one @inner loop and nothing else.
  /// On a GPU, a block may take several of its blocks, along y and up to `joined_threads`: no thread can tell.
  bool may_join = false;
  bool returns = false;  ///< So no block may start before the earlier ones have ended.
};

struct Step {
  enum class Kind : std::uint8_t { assign, jump_unless, launch };

  Kind kind;
  Formula value = -1;
  std::size_t target = 0;  ///< A variable, a step or a nest.
};

struct Launches {
  Formulas formulas;
  std::vector<Step> steps;
  std::vector<Nest> nests;
  std::size_t variables = 0;  ///< The parameters come first.
  /// Rules that only one kind of device has.
  std::optional<std::pair<Token, std::string>> not_for_gpu;
  std::optional<std::pair<Token, std::string>> not_for_cpu;
};

/// Checks each kernel against OKL's rules, and fills in its statements' effects. Throws CompileError.
std::vector<Launches> find_launches(Unit& unit);

}  // namespace rill::detail::okl
