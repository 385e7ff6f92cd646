#include <cstddef>
#include <memory>
#include <vector>

#include "program/cuda_side.cuh"

namespace bench {
namespace {

std::vector<Stream> make_lanes(const Program& program) {
  std::vector<Stream> lanes;
  for (unsigned lane = 0; lane < program.lanes; ++lane) lanes.push_back(make_stream());
  return lanes;
}

class StreamSide final : public CudaProgramSide {
 public:
  StreamSide(const Program& program, Timed timed)
      : CudaProgramSide(program), lanes_(make_lanes(program)), timed_(timed) {}

  void run() override {
    make_calls([this](const Call& call) { launch_plain(call, arrays(), lanes_[call.lane].get()); });
    if (ends_in_a_read()) copy_async(first_.data(), arrays()[0].data(), sizeof(Word), lanes_[0].get());
    if (timed_ == Timed::to_completion) wait();
  }

  void settle() override {
    if (timed_ == Timed::calls_only) wait();
  }

 private:
  void wait() const {
    for (const Stream& lane : lanes_) wait_for(lane.get());
  }

  std::vector<Stream> lanes_;
  Timed timed_;
  PinnedBuffer<Word> first_{1};
};

class GraphSide final : public CudaProgramSide {
 public:
  GraphSide(const Program& program, Launch launch)
      : CudaProgramSide(program),
        lanes_(make_lanes(program)),
        launch_(launch == Launch::dependent ? launch_dependent : launch_plain) {}

  void run() override {
    graph_.run(lanes_[0].get(), [this] {
      for (std::size_t lane = 1; lane < lanes_.size(); ++lane) order(lanes_[0], lanes_[lane]);
      for (const Call& call : calls()) launch_(call, arrays(), lanes_[call.lane].get());
      for (std::size_t lane = 1; lane < lanes_.size(); ++lane) order(lanes_[lane], lanes_[0]);
    });
  }

 private:
  void order(const Stream& earlier, const Stream& later) const {
    check(cudaEventRecord(event_.get(), earlier.get()), "cudaEventRecord");
    check(cudaStreamWaitEvent(later.get(), event_.get(), 0), "cudaStreamWaitEvent");
  }

  std::vector<Stream> lanes_;
  decltype(&launch_plain) launch_;
  Event event_ = make_event();
  CapturedGraph graph_;
};

class PatchedGraphSide final : public CudaProgramSide {
 public:
  using CudaProgramSide::CudaProgramSide;

  void run() override {
    if (executable_) {
      for (std::size_t k = 0; k < nodes_.size(); ++k) patch_node(calls()[k], arrays(), executable_.get(), nodes_[k]);
    } else {
      build();
    }
    check(cudaGraphLaunch(executable_.get(), stream_.get()), "cudaGraphLaunch");
    wait_for(stream_.get());
  }

 private:
  void build() {
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), "cudaGraphCreate");
    graph_.reset(graph);
    for (const Call& call : calls()) {
      nodes_.push_back(add_node(call, arrays(), graph, nodes_.empty() ? nullptr : nodes_.back()));
    }
    executable_ = instantiate(graph_);
  }

  Stream stream_ = make_stream();
  Graph graph_{nullptr, cudaGraphDestroy};  // Owns the nodes by which patches name their place.
  std::vector<cudaGraphNode_t> nodes_;
  Executable executable_{nullptr, cudaGraphExecDestroy};
};

}  // namespace

std::unique_ptr<Side> make_stream_side(Gpu /*gpu*/, const Program& program, Timed timed) {
  return std::make_unique<StreamSide>(program, timed);
}

std::unique_ptr<Side> make_graph_side(Gpu /*gpu*/, const Program& program, Launch launch) {
  if (launch == Launch::dependent && !has_dependent_launch()) {
    throw Unavailable("dependent launch needs a build for sm_90 or later");
  }
  return std::make_unique<GraphSide>(program, launch);
}

std::unique_ptr<Side> make_patched_graph_side(Gpu /*gpu*/, const Program& program) {
  return std::make_unique<PatchedGraphSide>(program);
}

}  // namespace bench
