#include <memory>
#include <rill/rill.hpp>
#include <string>

#include "branch_join/sides.hpp"
#include "harness/rill_side.hpp"

namespace bench::branch_join {
namespace {

RILL_MAP(collatz, (std::uint32_t& x), { x = BENCH_COLLATZ(x); });
RILL_MAP(add, (std::uint32_t& x, std::uint32_t y), { x += y; });

void branch_and_join(rill::Array<Word>& a, rill::Array<Word>& b, Word increment) {
  for (int i = 0; i < chain_length; ++i) {
    collatz(a);
    add(b, increment);
  }
  add(a, b);
}

class HostToHostSide final : public RillSide {
 public:
  HostToHostSide(const Problem& problem, const std::string& device_name) : RillSide(device_name), problem_(problem) {}

  void prepare(int /*pass*/) override { result_.assign(problem_.a.size(), 0); }

  void run() override {
    auto a = rill::array(problem_.a, device());
    auto b = rill::array(problem_.b, device());
    branch_and_join(a, b, problem_.increment);
    rill::on_host(
        [](rill::View<Word> h) {
          for (Word& x : h) finish(x);
        },
        a);
    a.copy_to(result_);
  }

  Values result() override { return result_; }

 private:
  const Problem& problem_;
  Words result_;
};

class ResidentSide final : public RillSide {
 public:
  ResidentSide(const Problem& problem, const std::string& device_name)
      : RillSide(device_name),
        a_(rill::array(problem.a, device())),
        b_(rill::array(problem.b, device())),
        increment_(problem.increment) {
    rill::sync();
  }

  void run() override {
    branch_and_join(a_, b_, increment_);
    rill::sync();
  }

  Values result() override { return sample(a_.to_vector(), b_.to_vector()); }

 private:
  rill::Array<Word> a_;
  rill::Array<Word> b_;
  Word increment_;
};

}  // namespace

std::unique_ptr<Side> make_rill_side(const Problem& problem, const std::string& device) {
  return std::make_unique<HostToHostSide>(problem, device);
}

std::unique_ptr<Side> make_resident_rill_side(const Problem& problem, const std::string& device) {
  return std::make_unique<ResidentSide>(problem, device);
}

}  // namespace bench::branch_join
