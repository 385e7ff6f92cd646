#include "compile/include_scan.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.hpp"
#include "base/message.hpp"

namespace rill::detail {
namespace {

/// Calls `take` with each name, inside its quotes or brackets, that follows the word "include". Returns false if a
/// directive or a __has_include has none.
template <class Take>
bool for_each_include(std::string_view text, Take take) {
  constexpr std::string_view word = "include";
  constexpr auto none = std::string_view::npos;
  bool certain = true;
  for (auto at = text.find(word); at != none; at = text.find(word, at + 1)) {
    const auto open = text.find_first_not_of(" \t(", at + word.size());
    if (open != none && (text[open] == '"' || text[open] == '<')) {
      const auto close = text.find_first_of(text[open] == '"' ? "\"\n" : ">\n", open + 1);
      if (close != none) take(text.substr(open + 1, close - open - 1));
    } else if (text.substr(0, at).ends_with("__has_")) {
      certain &= !text.substr(at, open - at).contains('(');
    } else if (const auto before = text.substr(0, at).find_last_not_of(" \t"); before != none && text[before] == '#') {
      const auto line = text.substr(0, before).find_last_of("\n/");
      certain &= line != none && line > 0 && text.substr(line - 1).starts_with("//") &&
                 !text.substr(0, line - 1).ends_with('*');
    }
  }
  return certain;
}

}  // namespace

IncludeScan::IncludeScan(const NativeSource& source) {
  for (const std::string& option : source.options) {
    if (option.starts_with("-I") && option.size() > 2) {
      folders_.emplace_back(option.substr(2));
    } else if (option.starts_with("-I") || option.starts_with("-i") || option.starts_with("--include") ||
               option.starts_with("--pre-include") || option.starts_with('@') || option.contains("__has_include") ||
               (!option.starts_with('-') && access(option.c_str(), F_OK) == 0)) {
      certain_ = false;
    }
  }
  if (source.paths_first) folders_.push_back(std::filesystem::current_path());
  scan(source.preamble, source.folder);
  scan(source.text, source.folder);
  // The list grows meanwhile.
  for (std::size_t at = 0; at < files_.size(); ++at) scan(files_[at].text, files_[at].path.parent_path());
}

void IncludeScan::scan(std::string_view text, const std::filesystem::path& folder) {
  certain_ &= for_each_include(text, [&](std::string_view name) {
    add(name, folder);
    for (const std::filesystem::path& other : folders_) add(name, other);
  });
}

void IncludeScan::add(std::string_view name, const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / name;
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return;
  if (!places_.contains({info.st_dev, info.st_ino})) size_bytes_ += info.st_size;
  if (size_bytes_ > most_included_bytes) {
    certain_ = false;
    return;
  }
  const auto [place, added] = places_.try_emplace({info.st_dev, info.st_ino}, files_.size());
  if (added) files_.push_back({path, File(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read().value_or("")});
  meanings_[std::string(name)].insert(place->second);
}

std::optional<std::string> IncludeScan::contents() const {
  if (!certain_) return std::nullopt;
  std::string all;
  for (const auto& [path, text] : files_) all += fmt::format("{}\n{}\n{}", path.native(), text.size(), text);
  return all;
}

std::map<std::string, std::string> IncludeScan::without_marks() const {
  const auto is_marked = [](const Included& file) { return file.text.starts_with(byte_order_mark); };
  std::map<std::string, std::string> texts;
  for (const auto& [name, places] : meanings_) {
    const Included& file = files_[*places.begin()];
    if (places.size() == 1 && is_marked(file)) texts[name] = fmt::format("#include <{}>\n", file.path.native());
  }
  for (const Included& file : files_) {
    if (!is_marked(file)) continue;
    // The text has no folder any more, so it names the files beside it by their whole paths.
    std::string text = line_directive({file.path.c_str(), 1});
    const char* copied = file.text.data() + byte_order_mark.size();
    for_each_include(file.text, [&](std::string_view name) {
      struct stat info = {};
      if (name.data() <= copied || name.data()[-1] != '"' || stat((file.path.parent_path() / name).c_str(), &info) != 0)
        return;
      const auto place = places_.find({info.st_dev, info.st_ino});
      if (place == places_.end()) return;
      text.append(copied, name.data() - 1) += fmt::format("<{}>", files_[place->second].path.native());
      copied = name.data() + name.size() + 1;
    });
    texts[file.path] = text.append(copied, file.text.data() + file.text.size());
  }
  return texts;
}

}  // namespace rill::detail
