#pragma once

#include <fmt/format.h>

#include <exception>
#include <rill/error.hpp>
#include <rill/shape.hpp>
#include <string>
#include <string_view>

namespace rill::detail {

/// An operation and where the program called it.
struct Origin {
  const char* operation;
  CallSite site;
};

/// "heat.cpp:41", or nothing.
std::string describe(CallSite site);
/// "smooth (heat.cpp:41)", or only the operation if the place is not known.
std::string describe(const Origin& origin);
std::string describe(const Shape& shape);
std::string describe(const std::exception_ptr& error);

/// Throws "smooth (heat.cpp:41): " and the message.
template <class E, class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Origin& origin, fmt::format_string<Values...> message,
                                                 Values&&... values) {
  throw E(describe(origin) + ": " + fmt::format(message, std::forward<Values>(values)...));
}

/// One of Rill's errors, with `origin` before its message. Any other exception is returned as it is.
std::exception_ptr with_origin(const std::exception_ptr& error, const Origin& origin);

/// Calls `action`, and puts `origin` before the message of an Error that it throws.
template <class Action>
decltype(auto) blaming(const Origin& origin, Action action) try {
  return action();
} catch (const Error&) {
  std::rethrow_exception(with_origin(std::current_exception(), origin));
}

/// Makes a compiler's messages name this place for the next line.
std::string line_directive(CallSite site);
/// As a string literal of C, on one line.
std::string path_literal(std::string_view file);

}  // namespace rill::detail
