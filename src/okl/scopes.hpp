#pragma once

#include <list>
#include <map>
#include <optional>

#include "okl/formulas.hpp"
#include "okl/statement.hpp"

namespace rill::detail::okl {

struct Symbol {
  enum class Kind : std::uint8_t {
    type,
    own,        ///< Each thread has its own, and so has what it points to.
    exclusive,  ///< The same, across @inner loops.
    pointer,    ///< To memory that threads share.
    read_only,  ///< A pointer to memory that no thread writes.
    memory      ///< A @shared variable, or a reference to memory.
  };

  Kind kind = Kind::own;
  bool is_constant = false;
  bool is_parameter = false;
  bool is_restricted = false;   ///< A parameter with @restrict.
  bool is_alias = false;        ///< It may lead to another variable.
  bool may_be_own = false;      ///< A `pointer` that has been set to a thread's own variable.
  bool holds_pointers = false;  ///< Its type is such a struct.
  bool is_writable = false;     ///< It leads to memory that a parameter lets the kernel write.
  std::optional<Scalar> type;   ///< If it is a number of at least 32 bits, or names such a type.
  Formula value = -1;           ///< None if it may change.
  std::optional<Value> fixed;   ///< In its place, for a constant of the file.
  int slot = -1;                ///< Of a host variable.
  int depth = 0;
  int rank = 0;  ///< Its stars and extents.

  // Of a plain variable in no @inner loop, of which a GPU gives each thread a copy. Times count the uses in a kernel.
  bool is_shared_by_threads = false;
  int assigned_by = 0;                     ///< The number of the outermost @inner loop that last assigned it, or 0.
  int assigned_at = 0;                     ///< When it was last assigned.
  int read_at = 0;                         ///< When it was last read with a value from outside the @inner loops,
  int read_value_at = 0;                   ///< and when that had been assigned.
  const Statement* assigned_in = nullptr;  ///< The last nest that assigned it, if it is declared outside.
  /// The @inner loops of which each iteration has assigned it, and whether any other has. Threads can agree again on
  /// what the former left.
  std::vector<Statement*> set_in{};
  bool is_set_in_part = false;
};

/// The names that a place in the source sees.
class Scopes {
 public:
  void enter() { starts_.push_back(order_.size()); }
  void leave();
  int depth() const { return static_cast<int>(starts_.size()); }

  Symbol& add(const std::string& name, Symbol symbol);
  Symbol* find(const Token& name);
  /// Makes the symbols independent of these formulas.
  void keep_constants(const Formulas& formulas);

  /// Null unless the tokens name a type that Scalar has.
  std::optional<Scalar> scalar(Span type);
  /// An unknown, if the tokens are no expression that the host can evaluate.
  Formula read(Span expression, Formulas& formulas);
  /// What the operator of a binary expression or of a compound assignment does.
  static std::optional<Operator> operator_for(std::string_view text);

 private:
  std::map<std::string, std::list<Symbol>> symbols_;
  std::vector<std::list<Symbol>*> order_;
  std::vector<std::size_t> starts_;
};

}  // namespace rill::detail::okl
