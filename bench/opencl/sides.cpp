#include "opencl/sides.hpp"

#include <CL/opencl.hpp>
#include <chrono>
#include <rill/device.hpp>

#if RILL_BENCH_CLBLAST
#include <clblast.h>
#endif

namespace bench::opencl {
namespace {

constexpr const char* source = R"(
#define EACH const int i = get_global_id(0); if (i < count)
__kernel void stir(int count, __global uint* out, uint scalar) { EACH out[i] = )" BENCH_EXPANDED_TEXT(BENCH_STIR(out[i], scalar)) R"(; }
__kernel void collatz(int count, __global uint* a) { EACH { const uint x = a[i]; a[i] = )" BENCH_EXPANDED_TEXT(
    BENCH_COLLATZ(x)) R"(; } }
__kernel void increment(int count, __global uint* b, uint amount) { EACH b[i] += amount; }
__kernel void join(int count, __global uint* restrict a, __global const uint* restrict b) { EACH a[i] += b[i]; }
__kernel void copy(int count, __global uint4* restrict to, __global const uint4* restrict from) { EACH to[i] = from[i]; }
)";

cl::Device find_device(const std::string& name) {
  const rill::Device wanted(name);
  if (wanted.kind() != "opencl") throw Unavailable("the device is not an OpenCL one");
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(wanted.info().platform).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return *std::ranges::find_if(
      devices, [&](const cl::Device& one) { return one.getInfo<CL_DEVICE_NAME>() == wanted.info().name; });
}

class OpenclSide : public Side {
 protected:
  explicit OpenclSide(const std::string& device) : context_(find_device(device)), program_(context_, source, true) {}

  cl::Buffer buffer(const Words& words) const {
    cl::Buffer made(context_, CL_MEM_READ_WRITE, words.size() * sizeof(Word));
    queue_.enqueueWriteBuffer(made, CL_TRUE, 0, words.size() * sizeof(Word), words.data());
    return made;
  }

  cl::Buffer tiled(const sweep::Pattern& pattern, std::size_t size_bytes) const {
    cl::Buffer made(context_, CL_MEM_READ_WRITE, size_bytes);
    const auto& bytes = pattern.bytes();
    for (std::size_t at = 0; at < size_bytes; at += bytes.size())
      queue_.enqueueWriteBuffer(made, CL_FALSE, at, std::min(bytes.size(), size_bytes - at), bytes.data());
    return made;
  }

  Words read(const cl::Buffer& from) const {
    Words words(from.getInfo<CL_MEM_SIZE>() / sizeof(Word));
    queue_.enqueueReadBuffer(from, CL_TRUE, 0, words.size() * sizeof(Word), words.data());
    return words;
  }

  template <class... Arguments>
  cl::Kernel kernel(const char* name, const Arguments&... arguments) const {
    cl::Kernel made(program_, name);
    [[maybe_unused]] cl_uint index = 0;
    (made.setArg(index++, arguments), ...);
    return made;
  }

  static void launch(const cl::CommandQueue& queue, const cl::Kernel& kernel, std::size_t count,
                     cl::Event* event = nullptr, const std::vector<cl::Event>* after = nullptr) {
    const std::size_t block = count <= 128 ? 128 : 256;
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, (count + block - 1) / block * block, block, after, event);
  }

  cl::Context context_;
  cl::Program program_;
  cl::CommandQueue queue_{context_};
};

class ChainSide final : public ProgramSide<OpenclSide> {
 public:
  ChainSide(const Program& program, const std::string& device)
      : ProgramSide(program, device),
        arrays_(program.make_arrays([this](const Words& words) { return buffer(words); })) {
    while (threads_.size() < program.threads) threads_.push_back({cl::CommandQueue(context_), kernel("stir")});
  }

  void run() override {
    make_calls([this](const Call& call) {
      auto& [queue, stir] = threads_[threads_.size() > 1 ? call.lane : 0];
      stir.setArg(0, call.count);
      stir.setArg(1, arrays_[call.out]);
      stir.setArg(2, call.scalar);
      launch(queue, stir, call.count);
    });
    if (Word first = 0; ends_in_a_read())
      return static_cast<void>(threads_[0].queue.enqueueReadBuffer(arrays_[0], CL_TRUE, 0, sizeof(first), &first));
    for (const Thread& thread : threads_) thread.queue.finish();
  }

  Values result() override {
    return concatenate(arrays_, [this](const cl::Buffer& array) { return read(array); });
  }

 private:
  struct Thread {
    cl::CommandQueue queue;
    cl::Kernel stir;
  };

  std::vector<cl::Buffer> arrays_;
  std::vector<Thread> threads_;
};

class BranchJoinSide final : public OpenclSide {
 public:
  BranchJoinSide(const branch_join::Problem& problem, const std::string& device, bool is_resident)
      : OpenclSide(device), problem_(problem), is_resident_(is_resident) {}

  void prepare(int /*pass*/) override { result_.assign(is_resident_ ? 0 : problem_.a.size(), 0); }

  void run() override {
    const std::size_t count = problem_.a.size();
    if (!is_resident_) {
      queue_.enqueueWriteBuffer(a_, CL_FALSE, 0, count * sizeof(Word), problem_.a.data());
      branch_.enqueueWriteBuffer(b_, CL_FALSE, 0, count * sizeof(Word), problem_.b.data());
    }
    std::vector<cl::Event> last(1);
    for (int k = 1; k <= branch_join::chain_length; ++k) {
      launch(queue_, collatz_, count);
      launch(branch_, increment_, count, k == branch_join::chain_length ? last.data() : nullptr);
    }
    branch_.flush();
    launch(queue_, join_, count, nullptr, &last);
    if (is_resident_) return static_cast<void>(queue_.finish());
    queue_.enqueueReadBuffer(a_, CL_TRUE, 0, count * sizeof(Word), result_.data());
    for (Word& x : result_) branch_join::finish(x);
  }

  Values result() override { return is_resident_ ? branch_join::sample(read(a_), read(b_)) : result_; }

 private:
  const branch_join::Problem& problem_;
  const bool is_resident_;
  cl::CommandQueue branch_{context_};
  cl::Buffer a_ = buffer(problem_.a);
  cl::Buffer b_ = buffer(problem_.b);
  cl::Kernel collatz_ = kernel("collatz", problem_.size(), a_);
  cl::Kernel increment_ = kernel("increment", problem_.size(), b_, problem_.increment);
  cl::Kernel join_ = kernel("join", problem_.size(), a_, b_);
  Words result_;
};

class CopySide final : public OpenclSide {
 public:
  CopySide(const sweep::Load& load, const std::string& device) : OpenclSide(device), load_(load) {
    const auto time = [this](bool by_kernel) {
      by_kernel_ = by_kernel;
      run();
      const auto start = std::chrono::steady_clock::now();
      run();
      return std::chrono::steady_clock::now() - start;
    };
    const auto by_kernel = time(true);
    by_kernel_ = by_kernel < time(false);
  }

  void run() override {
    for (int k = 0; k < load_.calls; ++k)
      by_kernel_ ? launch(queue_, copy_, vectors_)
                 : static_cast<void>(queue_.enqueueCopyBuffer(from_, to_, 0, 0, load_.size_bytes()));
    queue_.finish();
  }

  Values result() override {
    std::vector<unsigned char> tail(load_.tail_bytes());
    queue_.enqueueReadBuffer(to_, CL_TRUE, load_.size_bytes() - tail.size(), tail.size(), tail.data());
    return Words(tail.begin(), tail.end());
  }

 private:
  sweep::Load load_;
  std::size_t vectors_ = (load_.size_bytes() + 15) / 16;
  cl::Buffer from_ = tiled(load_.pattern, 16 * vectors_);
  cl::Buffer to_{context_, CL_MEM_READ_WRITE, 16 * vectors_};
  cl::Kernel copy_ = kernel("copy", static_cast<int>(vectors_), to_, from_);
  bool by_kernel_ = false;
};

#if RILL_BENCH_CLBLAST
template <class T>
class ClblastSide final : public OpenclSide {
 public:
  ClblastSide(const sweep::Load& load, const sweep::Operands& operands, sweep::Sample sample, const std::string& device)
      : OpenclSide(device),
        calls_(load.calls),
        order_(operands.order),
        sample_(sample),
        a_(tiled(load.pattern, size_bytes())),
        b_(tiled(operands.second, size_bytes())) {}
  ~ClblastSide() override { clblast::ClearCache(); }

  void run() override {
    constexpr auto layout = clblast::Layout::kRowMajor;
    constexpr auto as_it_is = clblast::Transpose::kNo;
    for (int k = 0; k < calls_; ++k) {
      if (clblast::Gemm<T>(layout, as_it_is, as_it_is, order_, order_, order_, 1, a_(), 0, order_, b_(), 0, order_, 0,
                           c_(), 0, order_, &queue_(), nullptr, scratch_()) != clblast::StatusCode::kSuccess)
        throw std::runtime_error("clblast::Gemm failed");
    }
    queue_.finish();
  }

  Values result() override {
    std::vector<T> all(order_ * order_), some;
    queue_.enqueueReadBuffer(c_, CL_TRUE, 0, size_bytes(), all.data());
    for (auto i = sample_.first; i < sample_.size; i += sample_.step) some.push_back(all[i]);
    return sweep::with_imaginary_parts(some);
  }

 private:
  [[nodiscard]] std::size_t size_bytes() const { return order_ * order_ * sizeof(T); }

  int calls_;
  std::size_t order_;
  sweep::Sample sample_;
  cl::Buffer a_, b_;
  cl::Buffer c_{context_, CL_MEM_READ_WRITE, size_bytes()};
  /// For its padded copies, which it would otherwise allocate in each call.
  cl::Buffer scratch_{context_, CL_MEM_READ_WRITE, 3 * (order_ + 256) * (order_ + 256) * sizeof(T)};
};
#endif

}  // namespace

std::unique_ptr<Side> make_clblast_side([[maybe_unused]] const sweep::Load& load,
                                        [[maybe_unused]] const sweep::Operands& operands,
                                        [[maybe_unused]] sweep::Sample sample,
                                        [[maybe_unused]] const std::string& device) {
#if RILL_BENCH_CLBLAST
  if (load.pattern.element() == sweep::Element::float32)
    return std::make_unique<ClblastSide<float>>(load, operands, sample, device);
  return std::make_unique<ClblastSide<double>>(load, operands, sample, device);
#else
  throw Unavailable("built without CLBlast");
#endif
}

std::unique_ptr<Side> make_chain_side(const Program& program, const std::string& device) {
  return std::make_unique<ChainSide>(program, device);
}

std::unique_ptr<Side> make_host_to_host_side(const branch_join::Problem& problem, const std::string& device) {
  return std::make_unique<BranchJoinSide>(problem, device, false);
}

std::unique_ptr<Side> make_resident_side(const branch_join::Problem& problem, const std::string& device) {
  return std::make_unique<BranchJoinSide>(problem, device, true);
}

std::unique_ptr<Side> make_copy_side(const sweep::Load& load, const std::string& device) {
  return std::make_unique<CopySide>(load, device);
}

}  // namespace bench::opencl
