#pragma once

#include <optional>
#include <rill/rill.hpp>
#include <string>

#include "harness/side.hpp"

namespace bench {

/// What all Rill sides share: a device, and its statistics.
class RillSide : public Side {
 public:
  explicit RillSide(const std::string& device) : device_(device) {}

  std::optional<OpCounts> op_counts() override {
    const auto statistics = device_.statistics();
    return OpCounts{statistics.ops, statistics.replayed_ops, statistics.launches,
                    statistics.kernels + statistics.bakes};
  }

 protected:
  [[nodiscard]] const rill::Device& device() const { return device_; }

 private:
  rill::Device device_;
};

}  // namespace bench
