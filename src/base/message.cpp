#include "base/message.hpp"

#include <fmt/ranges.h>

namespace rill::detail {

std::string describe(CallSite site) {
  const std::string_view path = site.file == nullptr ? "" : site.file;
  return path.empty() ? "" : fmt::format("{}:{}", path.substr(path.rfind('/') + 1), site.line);
}

std::string describe(const Origin& origin) {
  return origin.site.file == nullptr ? origin.operation
                                     : fmt::format("{} ({})", origin.operation, describe(origin.site));
}

std::string describe(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string describe(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

std::exception_ptr with_origin(const std::exception_ptr& error, const Origin& origin) {
  const auto prefixed = [&]<class E>(const E& cause) {
    return std::make_exception_ptr(E(describe(origin) + ": " + cause.what()));
  };
  try {
    std::rethrow_exception(error);
  } catch (const OutOfMemory& cause) {
    return prefixed(cause);
  } catch (const CompileError& cause) {
    return prefixed(cause);
  } catch (const DeviceError& cause) {
    return prefixed(cause);
  } catch (...) {
    return error;
  }
}

std::string path_literal(std::string_view file) {
  std::string path = "\"";
  for (const char c : file) {
    if (c == '"' || c == '\\') path += '\\';
    path += c == '\n' || c == '\r' ? ' ' : c;
  }
  return path + '"';
}

std::string line_directive(CallSite site) { return fmt::format("#line {} {}\n", site.line, path_literal(site.file)); }

}  // namespace rill::detail
