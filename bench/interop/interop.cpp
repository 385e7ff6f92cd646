// Exchanges with Eigen and DLPack, each beside the same work with no exchange.

#include <fmt/format.h>

#include <rill/dlpack.hpp>
#include <rill/eigen.hpp>

#include "harness/comparison.hpp"
#include "harness/registry.hpp"
#include "harness/rill_side.hpp"

namespace bench {
namespace {

using ByRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Each call makes `output` a copy of the values.
class CallSide final : public RillSide {
 public:
  using Call = std::function<void(rill::Array<float>& output)>;

  CallSide(const std::string& device_name, int calls, Call call)
      : RillSide(device_name), calls_(calls), call_(std::move(call)) {}

  void run() override {
    for (int k = 0; k < calls_; ++k) call_(output_);
    rill::sync();
  }
  Values result() override { return output_.to_vector(); }

 private:
  int calls_;
  Call call_;
  rill::Array<float> output_;
};

void run_order(int order, const Options& options, Outcome& all) {
  const rill::Device device(options.device);
  const std::vector<float> values = random_floats(std::int64_t{order} * order, 1);
  const ByRows by_rows = ByRows::Map(values.data(), order, order);
  const Eigen::MatrixXf by_columns = by_rows;
  auto array = rill::array(values, {order, order}, device);
  const int calls = order < 100 ? 100 : 4;

  const auto time = [&](const char* name, const std::vector<float>& expected, const CallSide::Call& ours,
                        const CallSide::Call& plain) {
    const auto side = [&](const CallSide::Call& call) {
      return [&] { return std::make_unique<CallSide>(options.device, calls, call); };
    };
    const Outcome one = compare({.metric = microseconds_per("call", calls),
                                 .expected = [&](int) { return expected; },
                                 .tolerance = 1e-4,
                                 .entrants = {{"rill", side(ours)}, {"plain", side(plain)}}},
                                options);
    all.add(fmt::format("{}-{}", name, order), one);
  };

  const auto upload = [&](auto& output) { output = rill::array(values, {order, order}, device); };
  time("from-eigen-rows", values, [&](auto& output) { output = rill::from_eigen(by_rows, device); }, upload);
  time("from-eigen-columns", values, [&](auto& output) { output = rill::from_eigen(by_columns, device); }, upload);

  const auto on_host = rill::array(values, {order, order}, rill::Device("cpu"));
  const Eigen::VectorXf factor = by_columns.col(0);
  const auto multiply = [&](const auto& matrix, auto& output) {
    const Eigen::VectorXf product = matrix * factor;
    output = rill::from_eigen(product, on_host.device());
  };
  rill::Array<float> product;
  multiply(by_columns, product);
  const auto plain_product = [&](auto& output) { multiply(by_rows, output); };
  const auto view = on_host.host_read<2>();
  time("to-eigen", product.to_vector(), [&](auto& output) { multiply(rill::to_eigen(view), output); }, plain_product);
  time(
      "to-eigen-packed", product.to_vector(), [&](auto& output) { multiply(rill::to_eigen_packed(view), output); },
      plain_product);

  if (device.kind() == "opencl") return;
  const auto copy = [](const auto& from, auto& output) {
    output = from;
    rill::flush();
  };
  const auto plain_copy = [&](auto& output) { copy(array, output); };
  time(
      "to-dlpack", values,
      [&](auto& output) {
        copy(array, output);
        DLManagedTensor* tensor = rill::to_dlpack(output);
        tensor->deleter(tensor);
      },
      plain_copy);
  auto foreign = rill::array(values, {order, order}, device);
  const std::unique_ptr<DLManagedTensor, void (*)(DLManagedTensor*)> lent(
      rill::to_dlpack(foreign), [](DLManagedTensor* self) { self->deleter(self); });
  DLManagedTensor tensor{.dl_tensor = lent->dl_tensor};
  time("from-dlpack", values, [&](auto& output) { copy(rill::from_dlpack<const float>(&tensor), output); }, plain_copy);
}

Outcome run_interop(Options options) {
  options.quiet_seconds = std::min(options.quiet_seconds, 0.05);
  Outcome all{"us/call", {}, {}};
  for (const int order : {7, 1501}) run_order(std::min(order, options.elements.value_or(order)), options, all);
  return all;
}

const Registration interop("interop", "exchanges with Eigen and DLPack",
                           [](const Options& options) { return run_interop(options); });

}  // namespace
}  // namespace bench
