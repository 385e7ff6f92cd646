#pragma once

// A kernel's structure. Expressions stay tokens.

#include <array>
#include <memory>

#include "okl/declaration.hpp"

namespace rill::detail::okl {

/// A loop within an @inner one, in which neighbouring threads take neighbouring indices:
/// `for (index = thread + offset; index < bound; index += step)`, or the same as a `while`.
/// A CPU takes all threads through one turn of it before the next, and so reads memory in order.
struct Sweep {
  std::size_t place;  ///< Among the @inner loop's statements.
  std::int64_t threads;
  std::size_t statements = 0;  ///< In a turn, less the step.
  Tokens type{};
  Token name{};
  Tokens offset{};  ///< Terms, each after a `+`.
  Tokens bound{};
  Tokens step{};
};

/// A loop that counts: an @outer or @inner one, or a part of a @tile.
struct Loop {
  enum class Role : std::uint8_t { plain, outer, inner };
  /// How its iterations go to blocks or threads.
  enum class Spread : std::uint8_t {
    none,     ///< It runs in order.
    exact,    ///< There is one for each.
    guarded,  ///< There may be more of those than iterations.
    strided   ///< There may be fewer.
  };

  Role role = Role::plain;
  int axis = -1;
  Tokens type;
  Token name;
  Tokens start;
  Tokens bound;  ///< Empty within a @tile that has check=false.
  Tokens step;   ///< Its size.
  Tokens size;   ///< Within a @tile, the most iterations.
  bool descends = false;
  bool inclusive = false;
  bool implies_barrier = true;
  std::vector<Tokens> most_threads;  ///< From @max_inner_dims.

  Spread spread = Spread::none;
  /// For an @inner loop whose body is only `if (name < limit)`, with a limit that the body cannot change.
  Tokens limit;
  std::optional<Sweep> sweep;
  /// Plain variables that each iteration of this @inner loop assigns, and that are read after it.
  std::vector<Token> passed_on;
  std::vector<std::string> turned;  ///< The tables of which it reads a transposed copy.
  int level = 0;                    ///< Among the loops of its role that it is in.
};

/// What running a statement does, as far as its tokens show.
struct Effects {
  bool touches = false;    ///< Memory that another thread may write.
  bool stores = false;     ///< To such memory.
  bool repeatable = true;  ///< Its stores do no harm if several threads make them.
  bool jumps = false;      ///< Out of itself, by `break` or `continue`.
  bool continues = false;  ///< By `continue`.
  bool leaves = false;     ///< By `return` or `goto`.
  bool calls = false;      ///< It is a call for its effects, which may be any.
  bool has_inner = false;
  bool has_barrier = false;
  int assigned_depth = 1 << 20;  ///< The outermost scope that has a thread's own variable which it assigns.
  int carried_depth = 1 << 20;   ///< The same, less @exclusive ones.

  void add(const Effects& other);
};

struct Statement {
  enum class Kind : std::uint8_t { simple, label, barrier, block, branch, loop, do_loop, choice, counted };

  Kind kind = Kind::simple;
  Token first;
  Tokens directives;  ///< Those before it.
  Tokens head;        ///< A simple statement less its `;`, a label, a barrier's argument, or what is in parentheses.
  std::vector<Statement> children;  ///< A block's statements. Otherwise blocks: the body, and what follows `else`.
  std::unique_ptr<Declaration> declaration;  ///< Of a simple statement, or of a `for`.
  std::unique_ptr<Loop> loop;

  Effects effects;       ///< With those of its children.
  Effects head_effects;  ///< Without.
  int depth = 0;         ///< Of the scope that it is in.

  bool is(Loop::Role role) const noexcept { return loop && loop->role == role; }
  bool is_warp_barrier() const { return kind == Kind::barrier && !head.empty() && head[0] == "\"warp\""; }
};

struct KernelSyntax {
  Token name;
  std::vector<Declaration> parameters;
  Statement body;
  std::size_t shared_before = 0;  ///< So many of the unit's shared tokens come before it.
};

/// A whole source.
struct Unit {
  Files files;
  Tokens shared;  ///< All that is outside the kernels.
  std::vector<KernelSyntax> kernels;
  bool helpers_loop = false;     ///< Something outside the kernels has a loop.
  bool waits_first = false;      ///< As for NativeSource.
  bool may_see_threads = false;  ///< It names something of the GPU's own language, such as threadIdx or a shuffle.
};

/// Throws CompileError.
void parse_unit(Span tokens, Unit& unit);

/// What the attributes make of a `for`, whose body it takes. Null if they leave it as it is.
std::optional<Statement> make_counted(Statement& plain, Span attributes);

}  // namespace rill::detail::okl
