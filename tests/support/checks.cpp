#include "support/checks.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <thread>

namespace rill::test {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

Ints count_up(std::int64_t count, int first) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

Array<int> counting(const Shape& shape, Device device) { return array(count_up(shape.size()), shape, device); }

AssertionResult holds(const Slice<const int>& array, const Ints& expected) {
  const Ints found = array.to_vector();
  if (found == expected) return AssertionSuccess();
  return AssertionFailure() << "it holds " << ::testing::PrintToString(found) << ", not "
                            << ::testing::PrintToString(expected) << "; they part at element "
                            << std::ranges::mismatch(found, expected).in1 - found.begin();
}

AssertionResult holds_only(const Slice<const int>& array, int expected) {
  return holds(array, Ints(array.size(), expected));
}

AssertionResult mentions(std::string_view text, Words words) {
  for (const std::string_view word : words) {
    if (!text.contains(word)) return AssertionFailure() << '"' << word << "\" is not in: " << text;
  }
  return AssertionSuccess();
}

AssertionResult becomes_ready(const Future<>& future) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!future.ready()) {
    if (std::chrono::steady_clock::now() > deadline) return AssertionFailure() << "it is still held back";
    std::this_thread::yield();
  }
  return AssertionSuccess();
}

int thread_count() {
  const std::filesystem::directory_iterator threads("/proc/self/task");
  return static_cast<int>(std::distance(begin(threads), end(threads)));
}

}  // namespace rill::test
