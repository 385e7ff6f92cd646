#include <fmt/format.h>

#include <algorithm>
#include <rill/error.hpp>

#include "trace.hpp"

namespace rill::tool {
namespace {

/// Graphviz reads escapes and entities in a label.
std::string dot_text(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (c == '&') result += "amp;";
  }
  return result;
}

}  // namespace

std::string graph(const Trace& trace, const std::string& number) {
  const auto seconds = [](const auto& entry) {
    return std::ranges::fold_left(entry.second.launches, 0.0,
                                  [](double sum, const Trace::Launch& launch) { return sum + launch.seconds; });
  };
  const auto found = number.empty() ? std::ranges::max_element(trace.plans, {}, seconds)
                                    : std::ranges::find(trace.plans, number,
                                                        [](const auto& entry) { return std::to_string(entry.first); });
  if (found == trace.plans.end())
    throw Error(fmt::format("the trace has no Plan '{}'; it has {}, from 1", number, trace.plans.size()));
  const Trace::Plan& plan = found->second;
  std::string text = fmt::format("digraph plan {{\n  label=\"Plan {} on {}\";\n  node [shape=box];\n", found->first,
                                 dot_text(plan.device));
  for (std::size_t at = 0; at < plan.launches.size(); ++at) {
    const Trace::Launch& launch = plan.launches[at];
    text += fmt::format("  n{} [label=\"{}\\n{}\\n{:.1f} us\"{}];\n", at, dot_text(launch.call.name),
                        dot_text(launch.call.site),
                        1e6 * launch.seconds / static_cast<double>(std::max<std::int64_t>(launch.runs, 1)),
                        launch.is_copy ? ", style=dashed" : "");
    for (const std::size_t earlier : launch.after) text += fmt::format("  n{} -> n{};\n", earlier, at);
  }
  return text + "}\n";
}

}  // namespace rill::tool
