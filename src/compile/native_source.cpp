#include "compile/native_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <rill/error.hpp>
#include <set>
#include <system_error>

#include "compile/cached_binary.hpp"
#include "compile/define.hpp"
#include "compile/file.hpp"
#include "compile/prelude.hpp"

namespace rill::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_source_bytes = 64 << 20;

/// Finds every file that the source could include, whatever its conditions say. Too many only cost a compile.
class IncludeScan {
 public:
  explicit IncludeScan(const NativeSource& source) {
    for (const std::string_view option : source.options) {
      if (option.starts_with("-I") && option.size() > 2) {
        folders_.emplace_back(option.substr(2));
      } else if (option.starts_with("-I") || option.starts_with("-i") || option.starts_with("--include") ||
                 option.starts_with("--pre-include") || !option.starts_with('-')) {
        certain_ = false;
      }
    }
    scan(source.text, source.folder);
    while (!unscanned_.empty()) {
      const fs::path path = std::move(unscanned_.back());
      unscanned_.pop_back();
      const std::string text = File(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read().value_or("");
      contents_ += fmt::format("{}\n{}\n{}", path.native(), text.size(), text);
      scan(text, path.parent_path());
    }
  }

  std::optional<std::string> contents() const { return certain_ ? std::optional(contents_) : std::nullopt; }

 private:
  void scan(std::string_view text, const fs::path& folder) {
    constexpr std::string_view word = "include";
    for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
      const auto before = at == 0 ? std::string_view::npos : text.find_last_not_of(" \t", at - 1);
      const bool directive = before != std::string_view::npos && text[before] == '#';
      const auto open = text.find_first_not_of(" \t(", at + word.size());
      if (open == std::string_view::npos || (text[open] != '"' && text[open] != '<')) {
        certain_ = certain_ && !directive;
        continue;
      }
      const auto close = text.find_first_of("\">\n", open + 1);
      const std::string_view name = text.substr(open + 1, close - open - 1);
      add(folder / name);
      for (const fs::path& other : folders_) add(other / name);
    }
  }

  void add(const fs::path& path) {
    struct stat info = {};
    if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return;
    if (seen_.emplace(info.st_dev, info.st_ino).second) unscanned_.push_back(path);
  }

  std::vector<fs::path> folders_;
  std::vector<fs::path> unscanned_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::string contents_;
  bool certain_ = true;
};

}  // namespace

std::optional<std::string> NativeSource::key() const {
  const auto included = IncludeScan(*this).contents();
  if (!included) return std::nullopt;
  return fmt::format("{}\n{}\n{}\n{}\n{}{}", path, folder, fmt::join(options, "\n"), text.size(), text, *included);
}

std::string NativeSource::with_signatures(const std::vector<std::string>& names, std::string_view qualifier) const {
  std::string all = fmt::format("{}{}{}\n\n#line 1 \"rill-signature\"\n", prelude::native_type,
                                line_directive({path.c_str(), 1}), text);
  for (std::size_t at = 0; at < names.size(); ++at) {
    all += fmt::format("extern \"C\" {{ {} auto rill_signature_{} = rill_native::signature_of(decltype(&{})()); }}\n",
                       qualifier, at, names[at]);
  }
  return all;
}

std::string NativeSource::cached(const std::string& rest, const std::function<std::string()>& build) const {
  const auto before = key();
  if (!before) return build();
  return cached_binary(fmt::format("{}\n{}\n{}", prelude::native_type, rest, *before), [&] {
    std::string binary = build();
    if (key() != before) throw CompileError("a file that " + path + " includes changed during the build; try again");
    return binary;
  });
}

std::string clean_source(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") || bytes.find('\0') != std::string::npos) {
    throw CompileError("the source is UTF-16, or not text at all; save it as UTF-8");
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (bytes[at] == '\r' && bytes[at + 1] != '\n') bytes[at] = '\n';
  }
  std::erase(bytes, '\r');
  return bytes;
}

std::string read_source(const std::string& path) {
  const auto refuse = [&](const std::string& reason) {
    return CompileError(fmt::format("cannot read '{}': {}", path, reason));
  };
  // Without O_NONBLOCK, a FIFO would hang the caller.
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info = {};
  if (!file || fstat(file.descriptor(), &info) != 0) throw refuse(std::generic_category().message(errno));
  if (!S_ISREG(info.st_mode)) throw refuse("it is not a regular file");
  if (info.st_size > most_source_bytes)
    throw refuse(fmt::format("it has {} bytes, but the most is {}", info.st_size, most_source_bytes));
  auto bytes = file.read();
  if (!bytes) throw refuse(std::generic_category().message(errno));
  try {
    return clean_source(std::move(*bytes));
  } catch (const CompileError& error) {
    throw refuse(error.what());
  }
}

}  // namespace rill::detail
