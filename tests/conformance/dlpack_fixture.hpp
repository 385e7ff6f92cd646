#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <rill/dlpack.hpp>
#include <vector>

#include "conformance/common.hpp"
#include "conformance/peer.hpp"

namespace rill::test {

using Longs = std::vector<std::int64_t>;

/// A tensor that a test produces. It counts the calls of its deleter.
struct Tensor {
  DLManagedTensor managed{};
  Longs shape;
  Longs strides;
  std::atomic<int> deletions{0};
  std::function<void()> on_delete;
};

/// Keeps its peers and tensors until Rill has finished with them.
class DlpackTest : public DeviceTest {
 protected:
  Peer& new_peer(Peer::Stream stream = Peer::Stream::own) { return *peers_.emplace_back(Peer::make(device(), stream)); }

  DLDeviceType device_type() const {
    if (device().kind() == "sim") return kDLExtDev;
    return device().kind() == "cpu" ? kDLCPU : kDLCUDA;
  }

  /// Without strides, it is row-major.
  Tensor& tensor_of(int* data, const Longs& shape, const Longs& strides = {}) {
    Tensor& tensor = tensors_.emplace_back();
    tensor.shape = shape;
    tensor.strides = strides;
    tensor.managed.dl_tensor = {data,
                                {device_type(), 0},
                                static_cast<int>(shape.size()),
                                {kDLInt, 32, 1},
                                tensor.shape.data(),
                                strides.empty() ? nullptr : tensor.strides.data(),
                                0};
    tensor.managed.manager_ctx = &tensor;
    tensor.managed.deleter = [](DLManagedTensor* managed) {
      auto& self = *static_cast<Tensor*>(managed->manager_ctx);
      if (self.on_delete) self.on_delete();
      ++self.deletions;
    };
    return tensor;
  }

 private:
  std::vector<std::unique_ptr<Peer>> peers_;
  std::deque<Tensor> tensors_;
};

/// A tensor that Rill has exported.
class Exported {
 public:
  explicit Exported(DLManagedTensor* managed) : managed_(managed, [](DLManagedTensor* self) { self->deleter(self); }) {}

  const DLTensor* operator->() const { return &managed_->dl_tensor; }
  int* data() const { return static_cast<int*>(managed_->dl_tensor.data); }
  void give_back() { managed_.reset(); }

 private:
  std::unique_ptr<DLManagedTensor, void (*)(DLManagedTensor*)> managed_;
};

}  // namespace rill::test

/// As RILL_DEVICE_SUITE, with this fixture.
#define RILL_DLPACK_SUITE(Suite)          \
  using Suite = ::rill::test::DlpackTest; \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values("sim", "cpu", "cuda:0"), Suite::instance_name)
