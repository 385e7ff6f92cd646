#pragma once

#include <vector>

#include "clc/clc.hpp"
#include "clc/lexer.hpp"

namespace rill::detail::clc {

/// An address space, or a variable that stands for one.
using Space = int;
inline constexpr Space in_private = 0, in_global = 1, in_local = 2, in_constant = 3;

/// The OpenCL C, in pieces. Text refers to spaces and to other pieces by marks, so a space may be settled after its
/// use, and only what a kernel reaches is written.
class Output {
 public:
  enum class Need : std::uint8_t { nothing, doubles, wide_atomics };

  /// One that is never joined to a real space is global.
  Space new_space();
  Space settled(Space space) const;
  /// Throws CompileError if they differ.
  void join(Space a, Space b, const Token& where);
  static std::string mark_of(Space space);

  /// Returns a mark, which stands for the piece's name: `name`, made unique if the piece is to have a definition.
  std::string add(std::string_view name, const Token* where, Need need = Need::nothing);
  void define(const std::string& mark, std::string text);

  /// Writes the piece after all that it uses, and returns its name.
  std::string write(const std::string& mark, Features features);
  std::string text() const;

  /// OpenCL has no option that keeps a compiler from assuming that pointers to different types never meet. So once a
  /// source has cast one to another, a number that is pointed to is spelled as a type that may alias any.
  void allow_aliases() { has_aliases_ = true; }
  /// Comes before such a number's type.
  static std::string pointee_mark();

 private:
  struct Piece {
    std::string name;
    const Token* where;
    Need need;
    std::string text{};
    bool is_written = false;
  };

  void require(Need need, const Token& where, Features features);

  std::vector<Space> parents_{in_private, in_global, in_local, in_constant};
  std::deque<Piece> pieces_;
  std::string extensions_;
  std::string text_;
  bool has_aliases_ = false;
};

/// A name that is unique by its number, and is none of OpenCL's own.
std::string unique_name(std::string_view name, std::size_t number);

/// Appends to a list that has commas between its items.
void add_item(std::string& list, std::string_view item);

}  // namespace rill::detail::clc
