// The loops as written, run in order, define each result.

#include <gtest/gtest.h>

#include <rill/any_kernel.hpp>
#include <rill/array.hpp>

#include "native/build_source.hpp"
#include "okl/thread_model.hpp"
#include "support/checks.hpp"
#include "support/device_test.hpp"

#if RILL_CUDA
#include "backend/cuda/nvrtc.hpp"
#endif

namespace rill::test {
namespace {

constexpr int sample_size = 64;

struct Sample {
  std::string file;
  std::string kernel;
  void (*fill)(Ints& out);  ///< Zeros at first. The input counts up from 0.

  std::string path() const { return RILL_OKL_SAMPLES "/" + file + ".okl"; }
  Ints expected() const {
    Ints out(sample_size);
    fill(out);
    return out;
  }
};

const std::vector<Sample> samples{
    {"loops", "tiles",
     [](Ints& out) {
       for (int i = 1; i < sample_size; i += 3) out[i] = i + 1;
       for (int i = 21; i < sample_size; i += 2) out[i] += 100;
     }},
    {"loops", "grid",
     [](Ints& out) {
       for (int at = 0; at < 35; ++at) out[at / 5 + 8 * (at % 5)] = at % 5 + 8 * (at / 5);
     }},
    {"loops", "siblings",
     [](Ints& out) {
       for (int i = 0; i < 32; ++i) out[i] = i % 16 < 3 ? 6 : i % 16 == 3 ? 4 : 2;
     }},
    {"loops", "lengths",
     [](Ints& out) {
       for (int b = 0; b < 3; ++b) out[b] = 100 * (b + 1);
     }},
    {"loops", "passes",
     [](Ints& out) {
       int done = 0;
       for (const int step : {1, 2, 8, 16}) {
         for (int i = 0; i < step; ++i) out[i] += 2 * step + done;
         ++done;
       }
       out[63] = 5;
     }},
    {"memory", "sums",
     [](Ints& out) {
       for (int i = 0; i < sample_size; ++i) out[i / 16] += i;
     }},
    {"memory", "global",
     [](Ints& out) {
       for (int i = 0; i < 32; ++i) out[i] = i < 16 ? i + 3 : 31 - i;
     }},
    {"memory", "exclusives",
     [](Ints& out) {
       for (int i = 0; i < sample_size; ++i) out[i] = 7 * i + 7 + i / 8 % 4;
     }},
    {"aliases", "aliases",
     [](Ints& out) {
       for (int i = 0; i < 32; ++i) out[i] = 6 * (i < 16 ? 15 - i : i - 16);
     }},
    {"aliases", "leaders",
     [](Ints& out) {
       std::ranges::copy(Ints{2, 4, 1, 2, 1, 1}, out.begin());
       std::fill_n(out.begin() + 16, 32, 1);
     }},
    {"aliases", "casts",
     [](Ints& out) {
       for (int t = 0; t < 16; ++t) out[t] = 7 * (16 - t);
       out[62] = 1;
       out[63] = 5;
     }},
    {"aliases", "choices",
     [](Ints& out) {
       for (int i = 0; i < 32; ++i) out[i] = 15 - i % 16;
     }},
    {"sweeps", "strides",
     [](Ints& out) {
       for (int thread = 0; thread < 16; ++thread) {
         int hash = 1;
         for (int at = thread; at < sample_size - 13; at += 16) {
           hash = hash * (thread % 8 + 2) + at;
           ++out[at];
           ++out[thread];
         }
         for (int far = thread % 8; far < sample_size; far += 3) hash += far;
         out[thread] += hash;
       }
     }},
    {"sweeps", "tables",
     [](Ints& out) {
       for (int at = 0; at < 32; ++at) {
         for (int m = 0; m < 4; ++m) out[at] += (m + at / 8) * (8 * (at % 8) + 2 * m + 1) + 2200;
       }
     }},
    {"helpers", "helpers",
     [](Ints& out) {
       std::ranges::copy(Ints{8, 28, 2, 7, 14 + 6 + 7, 15}, out.begin());
       for (int t = 0; t < 8; ++t) {
         out[8 + t] = t + 1;
         out[16 + t] = 9 - t;
         out[24 + t] = t + 2;
         out[32 + t] = 9;
         out[48 + t] = 2;
         out[56 + t] = 21 + t;
       }
     }},
    {"memory", "atomics", [](Ints& out) { std::ranges::copy(Ints{2016, 64, -64, 63, 63}, out.begin()); }},
    {"memory", "locks", [](Ints& out) { std::ranges::copy(Ints{64, 2080}, out.begin()); }}};

RILL_DEVICE_SUITE(OklLanguage);

TEST_P(OklLanguage, GivesWhatTheLoopsAsWrittenGive) {
  const auto in = counting({sample_size}, device());
  for (const Sample& sample : samples) {
    for (const bool one_thread : {false, true}) {
      auto out = zeros<int>({sample_size}, device());
      const auto program = Program::from_file(sample.path(), {.one_thread = one_thread}, device());
      if (device().kind() == "opencl" &&
          (sample.kernel == std::string("locks") || sample.kernel == std::string("leaders"))) {
        EXPECT_THROW_NAMING(program.build_any(sample.kernel).get(), CompileError,
                            sample.file + ".okl:", "@atomic block");
        continue;
      }
      program.kernel<int, const int*, int*>(sample.kernel)(sample_size, in, out);
      EXPECT_EQ(out.to_vector(), sample.expected()) << sample.kernel;
    }
  }
}

TEST(OklSweeps, ChangeTheirOrderOnlyWhereThreadsAreIndependent) {
  const std::string path = RILL_OKL_SAMPLES "/sweeps.okl";
  const detail::okl::Translation translation(detail::source_in(path), detail::Dialect::host);
  EXPECT_TRUE(mentions(translation.text(translation.find("strides")), {"rill_kept_hash", "far = rill_start"}));
  EXPECT_TRUE(mentions(translation.text(translation.find("tables")), {"turned(steady)"}));
  Ints expected(sample_size);
  for (int t = 0; t < 8; ++t)
    for (int at = t; at < 16; at += 2) expected[at] = 3 * expected[at] + t;
  for (int t = 0; t < 8; ++t)
    for (int at = t + 16; at < 32; at += 8) expected[at] = expected[at + 7] + expected[at - 1] + 1;
  for (int t = 0; t < 8; ++t) expected[48 + t] = t < 4 ? t + 24 : t + 16;
  const Device cpu("cpu");
  auto out = zeros<int>({sample_size}, cpu);
  Program::from_file(path, {}, cpu).kernel<int, const int*, int*>("crossings")(sample_size, nullptr, out);
  EXPECT_EQ(out.to_vector(), expected);
}

TEST(OklTables, AreCopiedOnlyIfTheyAreSmallAndUsedByValue) {
  const auto is_copied = [](std::string_view rows, std::string_view use) {
    const std::string text = fmt::format(
        "@kernel void k(float* x) {{ for (int b = 0; b < 1; ++b; @outer) {{ @shared float s[{}][4];"
        "for (int j = 0; j < 4; ++j; @inner) for (int i = 0; i < 4; ++i; @inner) for (int m = 0; m < 4; ++m) {{"
        "x[i] += s[i][m]; {}; }} }} }}",
        rows, use);
    return detail::okl::Translation({"k.okl", text, "."}, detail::Dialect::host).text(0).contains("turned");
  };
  EXPECT_TRUE(is_copied("2 + 2", "const float a = s[j][m], c = 2 * (s[0][0] - 1)"));
  EXPECT_FALSE(is_copied("64", ""));
  for (const char* use : {"s[0][0] = 1", "const float& a = s[i][m]", "float& a = (s[i][m])", "f<2>(s[i][m])",
                          "(j ? s[i][m] : x[0]) = 1", "x[0] = ((const float2&)s[i][m]).y", "f((P)&s[0][0] + 1)"})
    EXPECT_FALSE(is_copied("4", use)) << use;
}

TEST(OklForCuda, GivesThatInAnyOrderOfThreads) {
  for (const Sample& sample : samples) {
    const detail::okl::Translation translation(detail::source_in(sample.path()), detail::Dialect::cuda);
    for (const bool descending : {false, true}) {
      EXPECT_EQ(run_in_thread_model(translation, sample.kernel, count_up(sample_size), descending), sample.expected())
          << sample.kernel << (descending ? ", descending" : "");
    }
  }
}

TEST(OklForCuda, HasOnlyTheSourcesBarriersIfImpliedOnesAreOff) {
  const Sample& sums = samples[5];
  const detail::okl::Translation translation(detail::source_in(sums.path()), detail::Dialect::cuda, false);
  EXPECT_NE(run_in_thread_model(translation, sums.kernel, count_up(sample_size), false), sums.expected());
  EXPECT_TRUE(mentions(translation.text(translation.find("global")), {"__syncthreads"}));
}

TEST(OklForCuda, Compiles) {
#if RILL_CUDA
  std::optional<detail::cuda::Nvrtc> nvrtc;
  try {
    nvrtc.emplace(99);
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
  for (const Sample& sample : samples) {
    const detail::okl::Translation translation(detail::source_in(sample.path()), detail::Dialect::cuda);
    const std::size_t at = translation.find(sample.kernel);
    const auto names = translation.function_names(at);
    EXPECT_EQ(nvrtc->build(translation.native_source(at), names, 90).symbols, names);
  }
#else
  GTEST_SKIP() << "this build has no CUDA back end";
#endif
}

}  // namespace
}  // namespace rill::test
