#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <rill/device.hpp>
#include <string>

namespace rill::test {

inline bool bakes(Device device) { return device.kind() == "cuda" || device.kind() == "sim"; }

/// A test that runs on each back end. It is skipped, with the reason, on a GPU that the machine lacks, and fails if
/// it leaves an unread failure behind.
class DeviceTest : public ::testing::TestWithParam<std::string> {
 public:
  static std::string instance_name(const ::testing::TestParamInfo<std::string>& info);

 protected:
  void SetUp() override;
  void TearDown() override;

  Device device() const { return *device_; }
  /// A device that is on every machine, and is not device().
  Device other_device() const { return Device(device().kind() == "cpu" ? "sim" : "cpu"); }
  bool bakes() const { return test::bakes(device()); }

 private:
  std::optional<Device> device_;
};

/// Waits for all work, reads the failures that nobody has read, and returns their messages, one a line.
std::string take_unread_failures();

}  // namespace rill::test

#define RILL_SUITE_ON(Suite, ...)         \
  using Suite = ::rill::test::DeviceTest; \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values(__VA_ARGS__), ::rill::test::DeviceTest::instance_name)

/// Declares a suite whose TEST_P cases run on every back end.
#define RILL_DEVICE_SUITE(Suite) RILL_SUITE_ON(Suite, "sim", "cpu", "cuda:0", "opencl:0")
/// The same for what OpenCL does not have: addresses, and native kernels in C++.
#define RILL_ADDRESS_SUITE(Suite) RILL_SUITE_ON(Suite, "sim", "cpu", "cuda:0")
