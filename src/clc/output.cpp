// A mark is a letter and a number between two null characters, which no source has.

#include "clc/output.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

namespace rill::detail::clc {
namespace {

constexpr std::array space_names{"__private", "__global", "__local", "__constant"};

std::string mark(char letter, std::size_t number) { return fmt::format("{0}{1}{2}{0}", '\0', letter, number); }
std::size_t number_in(const char* mark) { return std::strtoul(mark + 2, nullptr, 10); }

}  // namespace

std::string unique_name(std::string_view name, std::size_t number) {
  std::string letters;
  for (const unsigned char c : name) {
    if (c < 0x80 && (std::isalpha(c) != 0 || (!letters.empty() && (std::isdigit(c) != 0 || c == '_'))))
      letters += static_cast<char>(c);
  }
  return fmt::format("{}_r{}", letters, number);
}

void add_item(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

Space Output::new_space() { return parents_.emplace_back(static_cast<Space>(parents_.size())); }

Space Output::settled(Space space) const {
  while (parents_[space] != space) space = parents_[space];
  return space;
}

void Output::join(Space a, Space b, const Token& where) {
  const auto [low, high] = std::minmax({settled(a), settled(b)});
  if (low != high && high <= in_constant) {
    refuse(where, fmt::format("OpenCL cannot take a pointer that leads to both {} and {} memory; use one for each",
                              space_names[low], space_names[high]));
  }
  parents_[high] = low;
}

std::string Output::mark_of(Space space) { return mark('s', space); }

std::string Output::add(std::string_view name, const Token* where, Need need) {
  pieces_.push_back({where != nullptr ? unique_name(name, pieces_.size()) : std::string(name), where, need});
  return mark('p', pieces_.size() - 1);
}

void Output::define(const std::string& mark, std::string text) {
  pieces_[number_in(mark.c_str())].text = std::move(text);
}

void Output::require(Need need, const Token& where, Features features) {
  if (need == Need::nothing) return;
  const bool is_double = need == Need::doubles;
  const char* extension = is_double ? "cl_khr_fp64" : "cl_khr_int64_base_atomics";
  if (!(is_double ? features.doubles : features.wide_atomics)) {
    refuse(where, fmt::format("'{}' needs {}, which this OpenCL device lacks ({})", where.text,
                              is_double ? "the type double" : "atomics of 8 bytes", extension));
  }
  if (!extensions_.contains(extension)) extensions_ += fmt::format("#pragma OPENCL EXTENSION {} : enable\n", extension);
}

std::string Output::write(const std::string& mark, Features features) {
  Piece& piece = pieces_[number_in(mark.c_str())];
  if (std::exchange(piece.is_written, true) || piece.text.empty()) return piece.name;
  std::string text;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = piece.text.find('\0', done)) != std::string::npos;) {
    text.append(piece.text, done, at - done);
    done = piece.text.find('\0', at + 1) + 1;
    const std::size_t number = number_in(&piece.text[at]);
    if (piece.text[at + 1] == 's') {
      const Space space = settled(static_cast<Space>(number));
      text += space_names[space <= in_constant ? space : in_global];
    } else if (piece.text[at + 1] == 'a') {
      text += pointee_mark();
    } else {
      require(pieces_[number].need, *piece.where, features);
      text += write(piece.text.substr(at, done - at), features);
    }
  }
  text_ += text + piece.text.substr(done) + "\n";
  return piece.name;
}

std::string Output::pointee_mark() { return mark('a', 0); }

std::string Output::text() const {
  std::string head = extensions_;
  for (const std::string_view type :
       {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"}) {
    if (has_aliases_ && text_.contains(pointee_mark().append(type)))
      head += fmt::format("typedef {0} __attribute__((may_alias)) rill_any_{0};\n", type);
  }
  return head + boost::replace_all_copy(text_, pointee_mark(), has_aliases_ ? "rill_any_" : "");
}

}  // namespace rill::detail::clc
