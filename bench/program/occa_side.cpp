#include <occa.hpp>
#include <rill/any_kernel.hpp>

#include "program/rill_program_side.hpp"

namespace bench {
namespace {

constexpr const char* stir_source =
    "@kernel void stir(const int count, unsigned* out, const unsigned scalar) {\n"
    "  for (int i = 0; i < count; ++i; @tile(128, @outer, @inner))\n"
    "    out[i] = " BENCH_EXPANDED_TEXT(BENCH_STIR(out[i], scalar)) ";\n}\n";

occa::device open_occa(const rill::Device& device) {
  if (device.kind() == "cpu") return occa::json("mode", "OpenMP");
  if (device.name() == "opencl:0") return occa::json::parse("{mode: 'OpenCL', platform_id: 0, device_id: 0}");
  if (device.name() != "cuda:0") throw Unavailable("it runs on cpu, cuda:0 and opencl:0");
  return occa::json("mode", "CUDA");
}

class OccaSide final : public ProgramSide<RillSide> {
 public:
  OccaSide(const Program& program, const std::string& device_name)
      : ProgramSide(program, device_name),
        occa_(open_occa(device())),
        arrays_(program.make_arrays(
            [this](const Words& words) { return occa_.malloc<Word>(std::ssize(words), words.data()); })) {}

  void run() override {
    if (!stir_.isInitialized()) stir_ = occa_.buildKernelFromString(stir_source, "stir");
    make_calls([this](const Call& call) { stir_(call.count, arrays_[call.out], call.scalar); });
    Word first = 0;
    ends_in_a_read() ? arrays_[0].copyTo(&first, 1) : occa_.finish();
  }

  Values result() override {
    return concatenate(arrays_, [](const occa::memory& array) {
      Words words(array.length());
      array.copyTo(words.data());
      return words;
    });
  }

 private:
  occa::device occa_;
  std::vector<occa::memory> arrays_;
  occa::kernel stir_;
};

}  // namespace

std::unique_ptr<Side> make_okl_side(const Program& program, const std::string& device) {
  const auto stir = rill::Program::from_source(stir_source, {.language = rill::Language::okl}, rill::Device(device))
                        .build_any("stir")
                        .get();
  return make_issuing_side(program, device, Timed::to_completion, [stir](const Call& call, Arrays& arrays) {
    stir(call.count, arrays[call.out], call.scalar);
  });
}

std::unique_ptr<Side> make_occa_side(const Program& program, const std::string& device) {
  return std::make_unique<OccaSide>(program, device);
}

}  // namespace bench
