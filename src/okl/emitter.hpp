#pragma once

#include "compile/dialect.hpp"
#include "okl/launches.hpp"

namespace rill::detail::okl {

/// Writes a kernel's nests as C++, with each of the user's tokens on its own line of its own file. A target says how
/// loops are spread.
class Emitter {
 public:
  Emitter(const Unit& unit, const KernelSyntax& kernel, const Launches& launches)
      : unit_(unit), kernel_(kernel), launches_(launches) {}
  virtual ~Emitter() = default;

  /// What comes after the prelude.
  std::string run();

  static std::string function_name(const KernelSyntax& kernel, std::size_t nest);

 protected:
  /// All that comes before the function's name, and the parameters that come before the kernel's.
  virtual std::string qualifiers() const = 0;
  virtual std::string leading_parameters() const { return ""; }
  virtual std::string first_statement() const { return ""; }
  /// Text that gives `rill_block` to the block which follows it.
  virtual std::string block_header() const = 0;
  virtual void write_root(const Statement& root) { statement(root); }
  virtual void statement(const Statement& statement);
  virtual void declaration(const Statement& statement) = 0;
  /// How many tiles an @inner loop within one runs through.
  virtual std::string tiles_in(const Loop& /*loop*/) const { return "1"; }
  virtual void barrier(const Statement& statement) = 0;
  virtual void directive(const Token& token, const Statement* next);
  /// Gives `rill_index_<name>` its values, below `rill_length_<name>`, for the block that follows.
  virtual void loop_header(const Statement& statement);
  /// Writes the loop, where `rill_first_<name>` and `rill_length_<name>` are declared.
  virtual void iterate(const Statement& statement);
  virtual void loop_body(const Statement& statement) { this->statement(statement.children[0]); }

  /// Opens the block of one iteration, and declares the iterator.
  void open_iteration(const Loop& loop);
  /// For tokens that the user wrote.
  void write(Span tokens);
  void write(std::string_view text);
  void write_line(std::string_view text);

  const Unit& unit() const { return unit_; }
  const Nest& nest() const { return *nest_; }
  std::optional<std::int64_t> fixed_threads(int axis) const { return launches_.formulas.fixed(nest_->block[axis]); }
  /// Null unless it is a constant.
  std::optional<std::int64_t> fixed_threads() const;

 private:
  void function(std::size_t number);
  void counted(const Statement& statement);

  const Unit& unit_;
  const KernelSyntax& kernel_;
  const Launches& launches_;
  const Nest* nest_ = nullptr;
  std::string text_;
  const std::string* file_ = nullptr;
  int line_ = 0;
};

/// Both throw CompileError.
std::string emit_for_host(const Unit& unit, const KernelSyntax& kernel, const Launches& launches);
std::string emit_for_gpu(const Unit& unit, const KernelSyntax& kernel, const Launches& launches, Dialect dialect,
                         bool implied_barriers);

}  // namespace rill::detail::okl
