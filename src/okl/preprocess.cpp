// The cache holds a file as "0 0 <size> <path>" and a token as "<file> <kind> <size> <text><line> <column> ".

#include "okl/preprocess.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>

#include "okl/wave.hpp"

namespace rill::detail::okl {
namespace {

WaveJob job_for(const NativeSource& source, const std::string& predefined) {
  WaveJob job{predefined + source.macro_lines() + source.preamble, source.path, source.text, source.folder};
  job.include_paths.append_range(source.include_folders());
  job.paths_first = source.paths_first;
  return job;
}

std::string pack(const Tokens& tokens, const Files& files) {
  std::string bytes;
  std::map<const std::string*, std::size_t> numbers;
  for (const std::string& file : files) {
    numbers.emplace(&file, numbers.size() + 1);
    bytes += fmt::format("0 0 {} {}", file.size(), file);
  }
  for (const Token& token : tokens) {
    fmt::format_to(std::back_inserter(bytes), "{} {} {} {}{} {} ", numbers.at(token.file), static_cast<int>(token.kind),
                   token.text.size(), token.text, token.line, token.column);
  }
  return bytes;
}

Tokens unpack(std::string_view bytes, Files& files) {
  const auto number = [&] {
    int value = 0;
    bytes.remove_prefix(std::from_chars(bytes.begin(), bytes.end(), value).ptr + 1 - bytes.begin());
    return value;
  };
  Tokens tokens;
  while (!bytes.empty()) {
    const int file = number();
    const auto kind = static_cast<Token::Kind>(number());
    const int size = number();
    std::string text(bytes.substr(0, size));
    bytes.remove_prefix(size);
    if (file == 0) {
      files.push_back(std::move(text));
    } else {
      tokens.push_back({kind, std::move(text), &files[file - 1], number(), number()});
    }
  }
  return tokens;
}

}  // namespace

Tokens preprocess(const NativeSource& source, const std::string& predefined, Files& files) {
  const auto run = [&] {
    Files seen;
    const Tokens tokens = run_wave(job_for(source, predefined), seen);
    return pack(tokens, seen);
  };
  return unpack(source.cached("OKL tokens 3\n" + predefined, run), files);
}

}  // namespace rill::detail::okl
