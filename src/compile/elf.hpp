#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rill::detail {

/// The symbols of what a compiler has just made: a cubin or a shared library, which must outlive this.
class Elf {
 public:
  explicit Elf(std::string_view bytes);

  /// Whether the symbol is a function whose st_other has all of `flags`.
  bool has_function(std::string_view symbol, unsigned flags) const;
  /// Such functions, as source names them, less templates, overloads and Rill's own.
  std::vector<std::string> function_names(unsigned flags) const;
  /// The parameters in `rill_signature_<number>`.
  std::vector<std::uint64_t> signature(std::size_t number) const;

 private:
  struct Symbol {
    std::string_view name;
    bool function;
    bool global;
    unsigned other;
    std::uint64_t offset;
  };

  std::string_view bytes_;
  std::vector<Symbol> symbols_;
};

/// "ns::scale<float>" for the symbol of such a function.
std::string function_name(const std::string& symbol);

}  // namespace rill::detail
