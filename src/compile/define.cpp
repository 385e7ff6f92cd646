// Rebuilds, for a device's compiler, the declarations that the host's compiler saw: each in its namespace and with its
// file and line. A translation unit's blocks go inside a namespace named for their text, so that kernels from several
// can be fused whatever names they use.

#include "compile/define.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <vector>

#include "base/bytes.hpp"
#include "base/message.hpp"

namespace rill::detail {
namespace {

std::uint64_t hash_text(std::string_view text) { return hash_bytes(std::as_bytes(std::span(text))); }

bool has_loop(std::string_view text) {
  const auto in_one_word = [](unsigned char a, unsigned char b) {
    return (std::isalnum(a) != 0 || a == '_') && (std::isalnum(b) != 0 || b == '_');
  };
  return std::ranges::any_of(text | std::views::chunk_by(in_one_word), [](auto letters) {
    const std::string_view word(letters);
    return word == "for" || word == "while" || word == "goto";
  });
}

/// The type in the result of spell(), less its unnamed namespaces.
std::string spelled_type(std::string_view spelling) {
  spelling.remove_prefix(spelling.find("T = ") + 4);
  std::string type(spelling.substr(0, spelling.rfind(']')));
  for (const std::string_view unnamed : {"{anonymous}::", "(anonymous namespace)::"}) {
    for (auto at = type.find(unnamed); at != std::string::npos; at = type.find(unnamed, at))
      type.erase(at, unnamed.size());
  }
  return type;
}

/// "::a::b" for text in namespace a::b.
std::string scope_of(const SourceText& source) {
  const std::string type = "::" + spelled_type(source.scope());
  return type.substr(0, type.rfind("::"));
}

/// The names in a parameter list. A name is the last identifier of its parameter.
std::vector<std::string> parameter_names(std::string_view list) {
  std::vector<std::string> names(1);
  int depth = 0;
  bool in_word = false;
  for (const char c : list) {
    const bool letter = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
    if (c == '(' || c == '<') ++depth;
    if (c == ')' || c == '>') --depth;
    if (c == ',' && depth == 1) names.emplace_back();
    if (letter && depth == 1) names.back() = (in_word ? names.back() : "") + c;
    in_word = letter;
  }
  return names;
}

void lay_out(Function& function, std::string_view list, std::span<const Parameter> parameters,
             const Argument* arguments) {
  std::vector<std::string> names = parameter_names(list);
  if (function.index_rank > 0) {
    names.erase(names.begin());
    function.size_bytes = sizeof(std::int64_t) + (function.index_rank - 1) * sizeof(Divisor);
  }
  names.resize(parameters.size());
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const Parameter& parameter = parameters[at];
    Function::Slot slot{parameter.kind, parameter.mode, parameter.type, function.size_bytes, names[at]};
    if (parameter.kind == Parameter::Kind::view) slot.views = {{0, parameter.rank, parameter.mode}};
    if (parameter.kind == Parameter::Kind::struct_of_views) {
      for (const FoundView& view : parameter.find_views(arguments[at].value)) {
        const auto offset = reinterpret_cast<std::uintptr_t>(view.address);
        if (offset < slot.type.size_bytes)
          slot.views.push_back({static_cast<std::uint32_t>(offset), view.rank, view.mode});
      }
    }
    const bool only_an_array = parameter.kind == Parameter::Kind::value && parameter.mode != Mode::read;
    function.size_bytes += padded(only_an_array ? sizeof(void*) : parameter.type.size_bytes);
    function.parameters.push_back(std::move(slot));
  }
}

}  // namespace

Function define_function(const KernelText& text, const char* spelling, KernelOptions options, int index_rank,
                         std::span<const Parameter> parameters, const Argument* arguments) {
  Function function{.name = text.name, .options = options, .index_rank = index_rank};
  lay_out(function, text.parameters, parameters, arguments);

  std::string blocks;
  for (const SourceText* block = text.body.earlier; block != nullptr; block = block->earlier) {
    blocks.insert(
        0, fmt::format("namespace user{} {{\n{}{};\n}}\n", scope_of(*block), line_directive(block->site), block->text));
  }
  const std::string unit = fmt::format("rill_unit_{:x}", hash_text(blocks));
  // A kernel in a namespace inside rill would otherwise lose sight of the real one.
  function.shared =
      fmt::format("namespace {} {{\nnamespace user::rill {{ using namespace ::rill; }}\n{}}}\n", unit, blocks);

  std::string head;
  std::string template_arguments;
  if (text.template_parameters != nullptr) {
    const std::string_view list = text.template_parameters;
    head = fmt::format("template <{}> ", list.substr(1, list.size() - 2));
    template_arguments = spelled_type(spelling);
    template_arguments.erase(0, template_arguments.find('<'));
  }
  const std::string scope = fmt::format("{}::user{}", unit, scope_of(text.body));
  const std::string body = fmt::format("{{ static RILL_INLINE auto body{} {} }}", text.parameters, text.body.text);
  const std::string name = fmt::format("{}_{:x}", text.name, hash_text(head + body + template_arguments));
  function.definition =
      fmt::format("namespace {0} {{\n{1}{2}struct rill_body_{3} {4}; using rill_{3} = rill_body_{3}{5}; }}\n{1}", scope,
                  line_directive(text.body.site), head, name, body, template_arguments);
  function.symbol = fmt::format("::{}::rill_{}", scope, name);
  function.is_loop_free = !has_loop(blocks) && !has_loop(text.body.text);
  return function;
}

Function define_builtin(std::string_view name, std::string_view signature_and_body, int index_rank,
                        std::span<const Parameter> parameters) {
  Function function{.name = std::string(name), .index_rank = index_rank};
  lay_out(function, signature_and_body.substr(0, signature_and_body.find('{')), parameters, nullptr);
  const std::string symbol = fmt::format("builtin_{:x}", hash_text(signature_and_body));
  function.definition = fmt::format(
      "#line 1 \"rill-builtin\"\nnamespace rill::kernel {{ struct {} {{ static RILL_INLINE auto body{} }}; }}\n",
      symbol, signature_and_body);
  function.symbol = "::rill::kernel::" + symbol;
  function.is_loop_free = !has_loop(signature_and_body);
  return function;
}

}  // namespace rill::detail
