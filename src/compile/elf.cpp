#include "compile/elf.hpp"

#include <elf.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <map>
#include <rill/error.hpp>

#include "base/bytes.hpp"

namespace rill::detail {
namespace {

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T))
    throw CompileError("the compiler's output is not a whole ELF file; check the flags");
  return load<T>(reinterpret_cast<const std::byte*>(bytes.data() + offset));
}

}  // namespace

Elf::Elf(std::string_view bytes) : bytes_(bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes.starts_with(ELFMAG) ? bytes : "", 0);
  const auto section = [&](std::uint64_t at) {
    return read_at<Elf64_Shdr>(bytes, header.e_shoff + at * header.e_shentsize);
  };
  for (int at = 0; at < header.e_shnum; ++at) {
    const Elf64_Shdr table = section(at);
    // A library has both tables, and only the dynamic one if it is stripped.
    if (table.sh_type != (header.e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB)) continue;
    const std::string_view names = bytes.substr(section(table.sh_link).sh_offset);
    for (std::uint64_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(bytes, table.sh_offset + offset);
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= header.e_shnum) continue;
      const Elf64_Shdr home = section(symbol.st_shndx);
      const std::string_view name = names.substr(symbol.st_name);
      symbols_.push_back({name.substr(0, name.find('\0')), ELF64_ST_TYPE(symbol.st_info) == STT_FUNC,
                          ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL, symbol.st_other,
                          home.sh_offset + symbol.st_value - home.sh_addr});
    }
  }
}

bool Elf::has_function(std::string_view symbol, unsigned flags) const {
  return std::ranges::any_of(symbols_, [&](const Symbol& known) {
    return known.function && (known.other & flags) == flags && known.name == symbol;
  });
}

std::vector<std::string> Elf::function_names(unsigned flags) const {
  std::map<std::string, int> counts;
  for (const Symbol& symbol : symbols_) {
    // Static kernels can be launched; the host's inline functions are only clutter.
    if (symbol.function && (symbol.other & flags) == flags && (symbol.global || flags != 0))
      ++counts[function_name(std::string(symbol.name))];
  }
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) {
    if (count == 1 && name.find_first_of("<~[ ") == std::string::npos && !name.starts_with("rill_") &&
        !name.starts_with('_'))
      names.push_back(name);
  }
  return names;
}

std::vector<std::uint64_t> Elf::signature(std::size_t number) const {
  const auto found = std::ranges::find(symbols_, "rill_signature_" + std::to_string(number), &Symbol::name);
  if (found == symbols_.end()) throw CompileError("the compiler left out a kernel's signature; check the flags");
  std::vector<std::uint64_t> words;
  const auto count = read_at<std::uint64_t>(bytes_, found->offset);
  while (words.size() + 1 < count)
    words.push_back(read_at<std::uint64_t>(bytes_, found->offset + 8 * (words.size() + 1)));
  return words;
}

std::string function_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  std::string name = boost::core::demangle(symbol.c_str());
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  while (name.contains(unnamed)) name.erase(name.find(unnamed), unnamed.size());
  if (name.starts_with("void ")) name.erase(0, 5);
  return name.substr(0, name.find('('));
}

}  // namespace rill::detail
