// Writes a KernelSpec as a struct `Kernel`, which the prelude's drivers run. Each argument of each step is a variable
// of its own, so a step's inputs cannot change under it, and operands pass from step to step in registers.

#include "compile/generate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>
#include <vector>

#include "compile/prelude.hpp"

namespace rill::detail {
namespace {

template <class... Values>
void line(std::string& text, fmt::format_string<Values...> format, Values&&... values) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
  text += '\n';
}

/// The name that profilers show.
std::string entry_name(const KernelSpec& spec) {
  std::string name = "rill_" + spec.steps.front()->name;
  if (spec.steps.size() > 1) name += fmt::format("_and_{}_more", spec.steps.size() - 1);
  std::ranges::replace_if(name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return name;
}

std::string value_type(const Function& function, std::size_t parameter) {
  return fmt::format("Value<{}, {}>", function.symbol, parameter + (function.index_rank > 0 ? 1 : 0));
}

std::size_t body_parameters(const Function& function) {
  return function.parameters.size() - (function.limited || function.shifted ? 1 : 0);
}

std::vector<std::uint32_t> addresses_of(const KernelSpec& spec) {
  using From = KernelSpec::Input::From;
  std::vector<std::uint32_t> offsets;
  if (std::ranges::any_of(spec.steps, &Function::reduces)) offsets.push_back(spec.form.walk_offset);
  for (const KernelSpec::Operand& operand : spec.operands) {
    if (operand.loaded || operand.stored) offsets.push_back(operand.offset);
  }
  const KernelSpec::Input* input = spec.inputs.data();
  for (const Function* function : spec.steps) {
    for (const Function::Slot& parameter : function->parameters) {
      if (input->from == From::pointer) offsets.push_back(input->at);
      for (const Function::InnerView& view : parameter.views) {
        for (std::uint32_t at = function->checked ? 0 : sizeof(ViewOwner); at <= sizeof(ViewOwner); at += sizeof(void*))
          offsets.push_back(input->at + view.offset + at);
      }
      ++input;
    }
  }
  return offsets;
}

/// Whether the CPU takes a few indices at a time, unrolled, and not a loop for the compiler to vectorise.
bool runs_in_groups(const KernelSpec& spec) {
  return !spec.form.interleaved && std::ranges::any_of(spec.steps, &Function::shares_work);
}

/// The users' code, each piece once.
void define_functions(std::string& text, const KernelSpec& spec) {
  std::vector<const Function*> defined;
  for (const Function* function : spec.steps) {
    const auto has = [&](auto member) {
      return std::ranges::any_of(defined, [&](const Function* other) { return other->*member == function->*member; });
    };
    if (has(&Function::symbol)) continue;
    if (!has(&Function::shared)) text += function->shared;
    text += function->definition;
    for (std::size_t at = 0; at < body_parameters(*function); ++at) {
      line(
          text,
          R"(static_assert(sizeof(rill::kernel::{}) == {}, "a parameter has another size on the device than on the host");)",
          value_type(*function, at), function->parameters[at].type.size_bytes);
    }
    defined.push_back(function);
  }
}

class BodyWriter {
 public:
  /// `loop` is the head of the loop over a run's indices.
  BodyWriter(const KernelSpec& spec, const char* loop)
      : spec_(spec), head_(loop), current_(spec.operands.size()), types_(spec.operands.size()) {}

  /// Writes either the tail, or the steps before it.
  void write(std::string& text, bool tail) {
    for (std::size_t at = 0; at < (tail ? 1 : spec_.shapes.size()); ++at) {
      line(before_, "const Position<{}, Run> p{}(run, arguments + {});", spec_.shapes[at].rank, at,
           spec_.shapes[at].offset);
    }
    const KernelSpec::Input* inputs = spec_.inputs.data();
    for (std::size_t at = 0; at < spec_.steps.size(); ++at) {
      if (tail == (at + spec_.form.tail_steps >= spec_.steps.size())) step(*spec_.steps[at], inputs);
      inputs += spec_.steps[at]->parameters.size();
    }
    std::string after;
    for (std::size_t at = 0; at < spec_.operands.size(); ++at) {
      if (!spec_.operands[at].stored || types_[at].empty()) continue;
      line(loop_, "o{}.set(k, convert<{}>({}));", at, types_[at], current_[at]);
      line(after, "o{}.store();", at);
    }
    if (spec_.form.interleaved && !tail) {
      std::uint32_t widest = 1;
      for (const Function* function : spec_.steps) {
        for (const Function::Slot& parameter : function->parameters)
          widest = std::max(widest, parameter.type.size_bytes);
      }
      line(before_, "Pace<{}> pace;", widest);
      line(loop_, "pace.step(k);");
    }
    line(text, "{}{} {{\n{}}}\n{}", before_, head_, loop_, after);
  }

 private:
  void step(const Function& function, const KernelSpec::Input* inputs) {
    std::vector<std::string> arguments;
    if (function.index_rank > 0)
      arguments.push_back(fmt::format("p0.template index<Value<{}, 0>>(k)", function.symbol));
    if (function.shifted) {
      declare("first", fmt::format("Index<{}>", function.index_rank), inputs[body_parameters(function)], Mode::read);
      arguments[0] = fmt::format("shifted({}, first)", arguments[0]);
    }
    std::vector<std::pair<std::size_t, std::string>> written;
    for (std::size_t at = 0; at < body_parameters(function); ++at) {
      const Mode mode = function.parameters[at].mode;
      const bool element = inputs[at].from == KernelSpec::Input::From::operand;
      const std::string name = fmt::format("v{}", variables_++);
      declare(name, value_type(function, at), inputs[at], mode);
      arguments.push_back(element && mode == Mode::overwrite ? fmt::format("Out<decltype({0})>({0})", name) : name);
      if (element && mode != Mode::read) written.emplace_back(inputs[at].at, name);
    }
    if (function.limited) {
      declare("limit", "std::int64_t", inputs[body_parameters(function)], Mode::read);
      if (function.reduces()) line(loop_, "results[k] = Reducer::identity();");
      line(loop_, "if (p0.template index<std::int64_t>(k) < limit)");
    }
    line(loop_, "{}{}::body({});", function.reduces() ? "results[k] = " : "", function.symbol,
         fmt::join(arguments, ", "));
    for (auto& [operand, name] : written) current_[operand] = std::move(name);
  }

  void declare(const std::string& name, const std::string& type, KernelSpec::Input input, Mode mode) {
    using From = KernelSpec::Input::From;
    // If it were const, GCC would copy a view to the stack in each row.
    if (input.from == From::bytes)
      return line(before_, "auto {} = argument<{}>(arguments + {});", name, type, input.at);
    if (input.from == From::pointer) {
      return line(before_, "const auto {} = *address<const {}>(arguments + {});", name, type, input.at);
    }
    if (types_[input.at].empty()) declare_operand(input.at, type);
    if (mode == Mode::overwrite) return line(loop_, "auto {} = zero<{}>();", name, type);
    line(loop_, "auto {} = convert<{}>({});", name, type, current_[input.at]);
  }

  void declare_operand(std::size_t at, const std::string& type) {
    constexpr std::array layouts{"contiguous", "uniform", "strided"};
    const KernelSpec::Operand& operand = spec_.operands[at];
    types_[at] = fmt::format("Stored<{}>", type);
    current_[at] = fmt::format("o{}.get(k)", at);
    if (!operand.loaded && !operand.stored) return;
    line(before_, "Operand<{}, Layout::{}, {}, {}, Run> o{}(arguments + {}, p{});", types_[at],
         layouts[static_cast<int>(operand.layout)], operand.loaded, spec_.shapes[operand.shape].rank, at,
         operand.offset, operand.shape);
  }

  const KernelSpec& spec_;
  const char* head_;
  std::vector<std::string> current_;  ///< By operand: the expression for its latest value.
  std::vector<std::string> types_;
  std::string before_;
  std::string loop_;
  int variables_ = 0;
};

}  // namespace

KernelSource generate(const KernelSpec& spec, Dialect dialect, bool emulates_threads) {
  const Function& first = *spec.steps.front();
  const bool in_strips = emulates_threads && first.index_rank > 1 && !first.reduces() && first.options.block_size == 0;
  const int block_size = in_strips ? 1 : first.block_size();
  struct Driver {
    const char* name;
    std::int64_t work_per_block;
  };
  const Driver driver =
      in_strips
          ? Driver{"each_strip", first.block_size()}
          : std::array<Driver, 4>{{{"each_index", block_size * spec.form.width},
                                   {"each_tile", 1},
                                   {"reduce_rows", block_size},
                                   {"reduce_columns", block_size * spec.form.width}}}[static_cast<int>(spec.form.walk)];
  KernelSource source{.entry = entry_name(spec),
                      .block_size = block_size,
                      .work_per_block = driver.work_per_block,
                      .contract = spec.form.contract,
                      .fast_math = first.options.fast_math,
                      .size_bytes = spec.form.size_bytes,
                      .addresses = addresses_of(spec)};
  std::string& text = source.text;
  // GCC 16 copies a step into both arms of the condition before it, and then computes both copies in vectors. Before
  // version 12, the pragma would undo the options that keep the rounding.
  if (dialect == Dialect::host && spec.steps.size() > 1)
    line(text, "#if __GNUC__ >= 12\n#pragma GCC optimize(\"no-thread-jumps\")\n#endif");
  if (spec.form.wide) line(text, "#define RILL_WIDE_INDICES");
  if (first.checked) line(text, "#define RILL_CHECKED");
  if (spec.form.unit_strides) line(text, "#define RILL_UNIT_STRIDES");
  line(text, "{}", prelude::of(dialect));
  if (in_strips) line(text, "{}", prelude::strips);
  define_functions(text, spec);

  line(text, "#line 1 \"rill-generated\"\nnamespace rill::kernel {{\nstruct Kernel {{");
  line(text, "static constexpr int block_size = {}, width = {}, work_per_block = {};", block_size, spec.form.width,
       driver.work_per_block);
  line(text, "static constexpr int walk_offset = {}, unroll = {};", spec.form.walk_offset,
       spec.steps.size() - spec.form.tail_steps <= 4 && !spec.form.contract ? 4 : 1);
  line(text, "static constexpr bool packed = {}, is_map = {}, in_groups = {};", spec.form.packed, !spec.form.contract,
       runs_in_groups(spec));
  const bool has_one_shape = spec.shapes.size() == 1 && !spec.form.interleaved;
  line(text, "static constexpr int sole_rank = {}, sole_offset = {};", has_one_shape ? spec.shapes[0].rank : 0,
       has_one_shape ? spec.shapes[0].offset : 0);
  const auto reducing = std::ranges::find_if(spec.steps, &Function::reduces);
  line(text, "using Reducer = {};", reducing != spec.steps.end() ? (*reducing)->reducer : "Sum<int>");
  line(text, "static RILL_INLINE std::int64_t run_length(const char* arguments, Int index, std::int64_t most) {{");
  if (spec.form.interleaved) line(text, "most = std::min(most, piece_size);");
  for (const KernelSpec::Split& shape : spec.shapes) {
    if (shape.rank < 2) continue;
    line(text, "most = std::min(most, left_in_row(index, arguments + {}));",
         shape.offset + (shape.rank - 2) * sizeof(Divisor));
  }
  line(text, "return most;\n}}\ntemplate <class Run>");
  line(text,
       "static RILL_INLINE void apply(const char* arguments, const Run run, Reducer::Type* results = nullptr) {{");
  const char* const each = "RILL_EACH(k, run)";
  const char* const loop = in_strips              ? "for (std::int64_t k = 0; k < run.count; ++k)"
                           : runs_in_groups(spec) ? "RILL_UNROLL for (int k = 0; k < Run::count; ++k)"
                                                  : each;
  BodyWriter(spec, loop).write(text, false);
  line(text, "}}\nstatic constexpr bool has_tail = {};\ntemplate <class Run>", spec.form.tail_steps > 0);
  line(text, "static RILL_INLINE void tail(const char* arguments, const Run run) {{");
  if (spec.form.tail_steps > 0) BodyWriter(spec, each).write(text, true);
  line(text, "}}\n}};\n}}\nRILL_ENTRY({}, {}, {}, {})", source.entry, driver.name, spec.form.size_bytes, block_size);
  return source;
}

}  // namespace rill::detail
