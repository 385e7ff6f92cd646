#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <initializer_list>
#include <rill/array.hpp>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace rill::test {

using Ints = std::vector<int>;
using Words = std::initializer_list<std::string_view>;

/// How long a test waits for what must happen, before it fails instead of hanging.
inline constexpr std::chrono::seconds patience{30};

/// What the tests' host functions throw. It is not a rill::Error, so it shows that the type is kept.
struct Mishap : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `first`, `first + 1`, ...
Ints count_up(std::int64_t count, int first = 0);
/// An array of 0, 1, 2, ... in row-major order.
Array<int> counting(const Shape& shape, Device device);

::testing::AssertionResult holds(const Slice<const int>& array, const Ints& expected);
::testing::AssertionResult holds_only(const Slice<const int>& array, int expected);
::testing::AssertionResult mentions(std::string_view text, Words words);
/// Polls, so that work that is wrongly held back fails the test instead of hanging it.
::testing::AssertionResult becomes_ready(const Future<>& future);

/// Of this process, now.
int thread_count();

template <class Exception, class Call>
::testing::AssertionResult throws(const Call& call, Words words) {
  try {
    call();
  } catch (const Exception& error) {
    return mentions(error.what(), words);
  }
  return ::testing::AssertionFailure() << "it throws nothing";
}

}  // namespace rill::test

/// Expects `expression` to throw an `Exception` whose message contains each of the words that follow.
#define EXPECT_THROW_NAMING(expression, Exception, ...) \
  EXPECT_TRUE(::rill::test::throws<Exception>([&] { static_cast<void>(expression); }, {__VA_ARGS__}))
