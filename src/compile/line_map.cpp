#include "compile/line_map.hpp"

#include <fmt/format.h>

#include <charconv>
#include <iomanip>
#include <map>
#include <ranges>
#include <sstream>

namespace rill::detail {

std::string with_original_lines(std::string_view log, std::string_view name, std::string_view text) {
  struct Mark {
    std::string file;
    int line = 1;
  };
  std::map<int, Mark> marks{{1, {std::string(name)}}};  // By the line of the text that each is for.
  int number = 0;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line(part);
    ++number;
    if (!line.starts_with("#line ")) continue;
    Mark& mark = marks.try_emplace(number + 1, marks.rbegin()->second).first->second;
    std::istringstream(std::string(line.substr(6))) >> mark.line >> std::quoted(mark.file);
  }

  const std::string start = fmt::format("{}:", name);
  std::string result;
  for (std::size_t at = 0; (at = log.find(start)) != std::string_view::npos;) {
    number = 0;
    const char* end = std::from_chars(log.begin() + at + start.size(), log.end(), number).ptr;
    const auto& [first, mark] = *std::prev(marks.upper_bound(std::max(number, 1)));
    result += number > 0 ? fmt::format("{}{}:{}", log.substr(0, at), mark.file, mark.line + number - first)
                         : std::string(log.begin(), end);
    log = {end, log.end()};
  }
  return result.append(log);
}

}  // namespace rill::detail
