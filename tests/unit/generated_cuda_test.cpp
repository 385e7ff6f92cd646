// NVRTC needs no GPU, so the CUDA form of each kind of generated kernel is compiled to machine code here.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <rill/rill.hpp>

#include "array/calls.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "compile/define.hpp"
#include "compile/prelude.hpp"
#include "plan/plan.hpp"

namespace rill::detail {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class GeneratedCuda : public testing::Test {
 protected:
  void SetUp() override {
#ifdef RILL_CUDA
    try {
      nvrtc_ = std::make_shared<cuda::Nvrtc>(99);
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
#else
    GTEST_SKIP() << "built without CUDA";
#endif
  }

  /// Of the batch's only kernel.
  std::string machine_code([[maybe_unused]] const Batch& batch, [[maybe_unused]] int architecture = 90) const {
#ifdef RILL_CUDA
    const Plan plan = make_plan(batch, {.fuse = true, .vector_bytes = 16});
    EXPECT_EQ(plan.kernels.size(), 1U);
    return nvrtc_->compile(generate(plan.kernels.front(), prelude::cuda), architecture);
#else
    return {};
#endif
  }

 private:
  std::shared_ptr<cuda::Nvrtc> nvrtc_;
};

/// One call of a map, with every parameter an array: the first whole, the others with this region.
Batch map_batch(const Function& function, std::int64_t count, const Region& region) {
  Batch batch;
  const Domain domain{count};
  batch.add_op(&function, {OpKind::map, count >= heavy_count}, std::vector<std::byte>(function.size_bytes), &domain,
               {});
  for (const Function::Slot& parameter : function.parameters) {
    batch.add_access(batch.dead.size(), batch.dead.empty() ? Region{} : region, parameter.offset, parameter.mode);
    batch.dead.push_back(0);
  }
  return batch;
}

Batch index_batch(const Function& function) {
  Batch batch;
  batch.add_op(&function, {OpKind::index}, std::vector<std::byte>(function.size_bytes), nullptr, {});
  return batch;
}

TEST_F(GeneratedCuda, CopiesCompileForEveryElementSizeAndLayout) {
  const Region transposed{.rank = 2, .axes = {{{1024, 1}, {1024, 1024}}}};
  const Region rows{.rank = 2, .axes = {{{1024, 0}, {1024, 1}}}};
  for (const ElementType type : {ElementType{1, 1}, {3, 1}, {4, 4}, {8, 4}, {64, 64}}) {
    for (const Region& region : {Region{}, transposed, rows}) {
      EXPECT_THAT(machine_code(map_batch(copy_function(type), 1 << 20, region)), StartsWith("\177ELF"));
    }
  }
}

TEST_F(GeneratedCuda, WideIndicesAndOlderArchitecturesCompile) {
  const Function& copy = copy_function({4, 4});
  EXPECT_THAT(machine_code(map_batch(copy, std::int64_t{1} << 33, {})), StartsWith("\177ELF"));
  EXPECT_THAT(machine_code(map_batch(copy, 100, {}), 75), StartsWith("\177ELF"));
}

RILL_SHARED(struct Fields {
  View<float, 2> u;
  View<const double> v;
  View<std::int64_t> counts;
});

RILL_KERNEL(everything, (Index<2> i, Fields f), {
  const double x = f.v[i[0]];
  f.u[i] = std::exp(f.u[i]) + std::sqrt(2) + std::pow(f.u(0, 1), 2) + std::fma(x, x, 1) + std::abs(i[1]) + sinf(1.0f);
  f.u[i] += std::isnan(x) ? INFINITY : std::max(NAN, std::numeric_limits<float>::infinity());
  atomic_add(f.u[i], std::clamp(1.0f, 0.0f, static_cast<float>(HUGE_VAL)));
  atomic_max(f.u[i], 1.0f);
  atomic_add(f.counts[0], atomic_or(f.counts[1], std::lround(x)));
});

int only_on_the_host() { return 1; }
RILL_KERNEL(broken, (std::int64_t i, View<int> out), { out[i] = only_on_the_host(); });

TEST_F(GeneratedCuda, MathsAtomicsAndStructsOfViewsCompile) {
  const Fields fields;
  const Argument argument{nullptr, &fields};
  const std::array parameters{ValueArgument<Fields>::parameter};
  const Function function = define_function(rill_text_everything, nullptr, {}, 2, parameters, &argument);
  EXPECT_THAT(machine_code(index_batch(function)), HasSubstr("rill_everything"));
}

TEST_F(GeneratedCuda, AnErrorNamesTheUsersFileAndLine) {
  const std::array parameters{ViewArgument<View<int>>::parameter};
  const Function function = define_function(rill_text_broken, nullptr, {}, 1, parameters, nullptr);
  const std::string place = "generated_cuda_test.cpp(" + std::to_string(rill_text_broken.body.site.line) + ")";
  EXPECT_THAT([&] { machine_code(index_batch(function)); }, testing::ThrowsMessage<CompileError>(HasSubstr(place)));
}

}  // namespace
}  // namespace rill::detail
