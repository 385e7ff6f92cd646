#include <algorithm>
#include <memory>
#include <vector>

#include "gpu/handles.cuh"
#include "multigrid/point_kernels.hpp"
#include "multigrid/sides.hpp"

namespace bench::multigrid {
namespace {

template <class Body>
__global__ void interior_kernel(int side, Body body) {
  const int x = 1 + static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = 1 + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (y < side - 1 && x < side - 1) body(y, x);
}

class CudaMachine {
 public:
  float* store(const std::vector<float>& values) { return grids_.emplace_back(values).data(); }

  template <class Body>
  void for_interior(int side, Body body) const {
    const auto interior = static_cast<unsigned>(side - 2);
    const dim3 block(32, 8);
    const dim3 grid((interior + block.x - 1) / block.x, (interior + block.y - 1) / block.y);
    interior_kernel<<<grid, block, 0, stream()>>>(side, body);
  }

  [[nodiscard]] std::vector<float> to_vector(const RawGrid& grid) const {
    const auto holds_grid = [&](const DeviceBuffer<float>& buffer) { return buffer.data() == grid.data; };
    return std::find_if(grids_.begin(), grids_.end(), holds_grid)->to_vector();
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

 private:
  Stream stream_ = make_stream();
  std::vector<DeviceBuffer<float>> grids_;
};

class StreamSide : public Side {
 public:
  explicit StreamSide(const Problem& problem) : solver_(problem, kernels_) {}

  void run() override {
    issue();
    wait_for(stream());
  }

  Values result() override { return kernels_.machine.to_vector(solver_.solution()); }

 protected:
  void issue() { solver_.pass(); }
  [[nodiscard]] cudaStream_t stream() const { return kernels_.machine.stream(); }

 private:
  PointKernels<CudaMachine> kernels_;
  Solver<PointKernels<CudaMachine>> solver_;
};

class GraphSide final : public StreamSide {
 public:
  using StreamSide::StreamSide;

  void run() override {
    graph_.run(stream(), [this] { issue(); });
  }

 private:
  CapturedGraph graph_;
};

}  // namespace

std::unique_ptr<Side> make_stream_side(Gpu /*gpu*/, const Problem& problem) {
  return std::make_unique<StreamSide>(problem);
}

std::unique_ptr<Side> make_graph_side(Gpu /*gpu*/, const Problem& problem) {
  return std::make_unique<GraphSide>(problem);
}

}  // namespace bench::multigrid
