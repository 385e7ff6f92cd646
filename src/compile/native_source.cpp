#include "compile/native_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <rill/error.hpp>
#include <system_error>

#include "base/bytes.hpp"
#include "base/file.hpp"
#include "base/message.hpp"
#include "compile/cached_binary.hpp"
#include "compile/include_scan.hpp"
#include "compile/prelude.hpp"

namespace rill::detail {
namespace {

constexpr std::int64_t most_source_bytes = 64 << 20;

}  // namespace

std::string NativeSource::macro_lines() const {
  std::string lines;
  for (const std::string& option : options) {
    const std::string value = option.substr(std::min<std::size_t>(2, option.size()));
    const std::size_t equals = value.find('=');
    if (option.starts_with("-U")) lines += fmt::format("#undef {}\n", value);
    if (option.starts_with("-D"))
      lines += fmt::format("#define {} {}\n", value.substr(0, equals),
                           equals == std::string::npos ? "1" : value.substr(equals + 1));
  }
  return lines;
}

std::vector<std::string> NativeSource::include_folders() const {
  std::vector<std::string> folders;
  for (const std::string& option : options) {
    if (option.starts_with("-I")) folders.push_back(option.substr(2));
  }
  return folders;
}

std::optional<std::string> NativeSource::key() const {
  const auto included = IncludeScan(*this).contents();
  if (!included) return std::nullopt;
  return digest({path, folder, fmt::format("{} {}", paths_first, fmt::join(options, "\n")), preamble, text, *included});
}

std::string NativeSource::with_signatures(const std::vector<std::string>& names, std::string_view qualifier) const {
  std::string all = fmt::format("{}{}\n{}{}\n\n#line 1 \"rill-signature\"\n", prelude::native_type, preamble,
                                line_directive({path.c_str(), 1}), text);
  for (std::size_t at = 0; at < names.size(); ++at) {
    all += fmt::format("extern \"C\" {{ {} auto rill_signature_{} = rill_native::signature_of(decltype(&{})()); }}\n",
                       qualifier, at, names[at]);
  }
  return all;
}

std::string NativeSource::cached(const std::string& rest, const std::function<std::string()>& build) const {
  const auto before = key();
  if (!before) return uncached_binary(build);
  return cached_binary(digest({prelude::native_type, rest, *before}), [&] {
    std::string binary = build();
    if (key() != before) throw CompileError("a file that " + path + " includes changed during the build; try again");
    return binary;
  });
}

std::string clean_source(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") || bytes.contains('\0')) {
    throw CompileError("the source is UTF-16, or not text at all; save it as UTF-8");
  }
  if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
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
