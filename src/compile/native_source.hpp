#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace rill::detail {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
inline constexpr std::size_t most_includes = 10'000;
inline constexpr std::size_t most_included_bytes = 64 << 20;

/// A user's source, with all that decides what it compiles to.
struct NativeSource {
  std::string path;  ///< For messages.
  std::string text;
  std::string folder;                ///< Where its quoted includes are looked for first.
  std::vector<std::string> options;  ///< As both NVRTC and the C++ compiler spell them.
  std::string preamble{};            ///< Comes before the text.
  bool is_okl = false;       ///< The text is the C++ that OKL has become, whatever the device's own language is.
  bool paths_first = false;  ///< As in BuildOptions.
  bool waits_first = false;  ///< Its kernels keep the rules of prelude/early_launch.hpp.

  /// What the options say to a preprocessor: -D and -U as lines of source, and the folders of -I.
  std::string macro_lines() const;
  std::vector<std::string> include_folders() const;

  /// Stands for all that and for the files that it includes, as they are now. Null if those cannot be told from the
  /// text.
  std::optional<std::string> key() const;
  /// What the compiler gets: the text, and then a `rill_signature_<n>` for each name.
  std::string with_signatures(const std::vector<std::string>& names, std::string_view qualifier) const;
  /// What `build` gives, through the cache. `rest` is whatever else decides the binary.
  std::string cached(const std::string& rest, const std::function<std::string()>& build) const;
};

/// The text of a source file as a compiler wants it. Throws CompileError if it is not text in UTF-8's family.
std::string clean_source(std::string bytes);
/// The same for a file. Throws CompileError if it cannot be read.
std::string read_source(const std::string& path);

}  // namespace rill::detail
