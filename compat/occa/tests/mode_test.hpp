#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <occa.hpp>

/// The mode CUDA runs on `sim` unless there is a GPU.
inline occa::device device_of_mode(const std::string& mode) {
  if (mode == "CUDA" && !occa::modeIsEnabled(mode)) setenv("RILL_DEVICE", "sim", 1);
  return occa::json("mode", mode);
}

class ModeTest : public testing::TestWithParam<const char*> {
 protected:
  occa::memory ints(const std::vector<int>& values, const occa::json& props = {}) const {
    return device.malloc<int>(static_cast<occa::dim_t>(values.size()), values.data(), props);
  }

  void SetUp() override {
    if (is_opencl() && !occa::modeIsEnabled("OpenCL")) GTEST_SKIP() << "there is no OpenCL device";
    device = device_of_mode(GetParam());
  }

  static bool is_opencl() { return GetParam() == std::string("OpenCL"); }

  occa::device device;
  const occa::json pinned{"host", true};
  const occa::json async{"async", true};
};

inline std::vector<int> ints_of(const occa::memory& memory) {
  std::vector<int> values(memory.size());
  memory.copyTo(values.data());
  return values;
}

inline auto Refuses(const std::string& text) {
  return testing::ThrowsMessage<occa::exception>(testing::HasSubstr(text));
}

using testing::ElementsAre;

#define OCCA_MODE_SUITE(Suite, ...) \
  using Suite = ModeTest;           \
  INSTANTIATE_TEST_SUITE_P(In, Suite, testing::Values(__VA_ARGS__), [](const auto& mode) { return mode.param; })
