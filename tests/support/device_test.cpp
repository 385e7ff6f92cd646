#include "support/device_test.hpp"

#include <exception>
#include <rill/error.hpp>

namespace rill::test {

std::string DeviceTest::instance_name(const ::testing::TestParamInfo<std::string>& info) {
  return info.param.substr(0, info.param.find(':'));
}

void DeviceTest::SetUp() {
  try {
    device_.emplace(GetParam());
  } catch (const DeviceError& error) {
    if (GetParam() == "cpu" || GetParam() == "sim") throw;
    GTEST_SKIP() << error.what();
  }
}

void DeviceTest::TearDown() { EXPECT_EQ(take_unread_failures(), ""); }

std::string take_unread_failures() {
  constexpr int most_failures = 10'000;
  std::string messages;
  for (int count = 0; count < most_failures; ++count) {
    try {
      rill::sync();
      return messages;
    } catch (const std::exception& failure) {
      messages.append(failure.what()).push_back('\n');
    }
  }
  ADD_FAILURE() << "sync() never stops throwing: " << messages.substr(0, messages.find('\n'));
  return {};
}

}  // namespace rill::test
