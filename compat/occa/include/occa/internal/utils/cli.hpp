#pragma once

#include <occa/json.hpp>

namespace occa::cli {

/// `-s` or `--name`: a switch, unless it is given withArg().
class option {
 public:
  option(char letter, std::string name, std::string description = "")
      : letter_(letter), name_(std::move(name)), description_(std::move(description)) {}
  option(std::string name, std::string description = "") : option('\0', std::move(name), std::move(description)) {}

  option withArg() const {
    option result = *this;
    result.takes_value_ = true;
    return result;
  }
  option withDefaultValue(const json& value) const {
    option result = *this;
    result.default_ = value;
    return result;
  }

 private:
  friend class parser;

  char letter_;
  std::string name_;
  std::string description_;
  bool takes_value_ = false;
  json default_;
};

class parser {
 public:
  parser& withDescription(const std::string& text) {
    description_ = text;
    return *this;
  }
  parser& addOption(const option& added) {
    options_.push_back(added);
    return *this;
  }

  /// Gives "options/<name>" for each option, and the other words as "arguments". Throws for an unknown option or a
  /// missing value. For -h or --help it prints the usage and ends the process.
  json parseArgs(int argc, const char* const* argv) const;

 private:
  std::string usage(const char* program) const;

  std::string description_;
  std::vector<option> options_;
};

}  // namespace occa::cli
