#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <occa/internal/utils/cli.hpp>

#include "fail.hpp"

namespace occa::cli {

std::string parser::usage(const char* program) const {
  std::ostringstream text;
  text << "Usage: " << program << " [OPTIONS]\n\n" << description_ << "\n\n";
  for (const option& known : options_) {
    text << "  ";
    if (known.letter_ != '\0') text << '-' << known.letter_ << ", ";
    text << "--" << known.name_ << (known.takes_value_ ? " VALUE" : "") << "\n      " << known.description_ << '\n';
  }
  return text.str();
}

json parser::parseArgs(int argc, const char* const* argv) const {
  json result;
  json& arguments = result["arguments"].asArray();
  jsonObject& values = result["options"].asObject().object();
  for (const option& known : options_) {
    values[known.name_] = known.takes_value_ || known.default_.isInitialized() ? known.default_ : json(false);
  }
  for (int at = 1; at < argc; ++at) {
    const std::string word = argv[at];
    if (word.size() < 2 || word[0] != '-') {
      arguments += word;
      continue;
    }
    const auto found = std::ranges::find_if(options_, [&](const option& known) {
      return word == "--" + known.name_ || word == std::string{'-', known.letter_};
    });
    if (found != options_.end()) {
      if (found->takes_value_ && ++at == argc) detail::fail(word, " needs a value\n", usage(argv[0]));
      values[found->name_] = found->takes_value_ ? json(argv[at]) : json(true);
    } else if (word == "-h" || word == "--help") {
      std::fputs(usage(argv[0]).c_str(), stdout);
      std::exit(0);
    } else {
      detail::fail("there is no option ", word, '\n', usage(argv[0]));
    }
  }
  return result;
}

}  // namespace occa::cli
