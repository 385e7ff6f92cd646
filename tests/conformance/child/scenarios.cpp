// What needs a process of its own. The argument names a scenario, which prints what it saw. Arrays are on the default
// device.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <map>
#include <rill/rill.hpp>
#include <string_view>
#include <thread>
#include <vector>

#include "support/kernels.hpp"

namespace {

using namespace std::chrono_literals;
using rill::test::add;

RILL_SHARED(inline float mean(float l, float r) { return 0.5f * (l + r); });

RILL_KERNEL(smooth, (std::int64_t i, rill::View<float> out, rill::View<const float> in, float gain),
            { out[i] = gain * mean(in[i], in[i + 2]); });

std::vector<float> relax(const std::vector<float>& start, int steps) {
  const auto n = std::ssize(start);
  rill::Array<float> u = rill::array(start), v = u;
  for (int t = 0; t < steps; ++t) {
    smooth(rill::Range{n - 2}, v.slice(1, n - 1), u, 1.0f / (1 + t % 7));
    std::swap(u, v);
  }
  return u.to_vector();
}

void compare_relax_with_the_host() {
  constexpr int steps = 3000;
  std::vector<float> u(50, 3);
  u.back() = 100;
  const std::vector<float> found = relax(u, steps);
  std::vector<float> v = u;
  for (int t = 0; t < steps; ++t) {
    for (std::size_t i = 1; i + 1 < u.size(); ++i) v[i] = 1.0f / (1 + t % 7) * mean(u[i - 1], u[i + 1]);
    std::swap(u, v);
  }
  std::cout << (found == u ? "same bits" : "other bits") << '\n';
}

rill::Array<int> threes() {
  auto a = rill::ones<int>({2});
  add(a, 2);
  return a;
}

void compute() { std::cout << threes() << " on " << rill::default_device().kind() << '\n'; }

void look_after_each_call() {
  auto a = threes();
  std::atomic<int> seen = 0;
  int late = 0;
  for (int i = 1; i <= 20; ++i) {
    for (int j = 0; j < 20; ++j) add(a, 1);
    rill::on_host([&](rill::View<const int> view) { seen = view[0]; }, a);
    late += seen != 3 + 20 * i;
  }
  rill::sync();
  std::cout << late << " late, " << a.device().statistics().replayed_ops << " replayed\n";
}

void exceed_the_memory_limit() {
  try {
    auto a = rill::ones<int>({4 << 20});
    rill::test::add_indices(rill::Range{1}, a, a, 0);
  } catch (const rill::OutOfMemory&) {
    std::cout << "refused\n";
  }
  for (int i = 0; i < 20; ++i) rill::ones<int>({500'000 + 1000 * i}).slice(0, 1).item();
  compute();
}

void print_on_host(const rill::Array<int>& a) {
  rill::on_host([](rill::View<const int> view) { std::cout << "saved " << view[0] << '\n'; }, a);
}

void exit_with_pending_work() {
  auto a = threes();
  for (int i = 0; i < 2; ++i) {
    add(a, 1);
    print_on_host(a);
  }
}

void exit_with_failures() {
  const auto fail = [](rill::View<int>, const char* message) { throw std::runtime_error(message); };
  rill::on_host(fail, threes(), "nobody saw this");
  try {
    rill::on_host(fail, threes(), "this was handled").get();
  } catch (const std::runtime_error&) {
    std::cout << "caught\n";
  }
}

/// Constructed before Rill's first use, and so destroyed after whatever Rill registers for exit.
struct Global {
  ~Global() {
    try {
      if (!array.empty()) std::cout << array << '\n';
    } catch (const rill::DeviceError& error) {
      std::cout << error.what() << '\n';
    }
  }
  rill::Array<int> array;
} global;

void exit_with_global_arrays() {
  global.array = threes();
  static const rill::Array<int> local = threes();
  add(global.array, local);
}

void end_with_thread_local_arrays() {
  struct Local {
    ~Local() {
      add(array, 1);
      print_on_host(array);
    }
    rill::Array<int> array = threes();
  };
  const auto use = [] { [[maybe_unused]] thread_local const Local local; };
  std::thread(use).join();
  use();
}

int report_errors(void (*scenario)()) {
  try {
    scenario();
    return 0;
  } catch (const rill::SettingError& error) {
    std::cout << "SettingError: " << error.what() << '\n';
  } catch (const rill::DeviceError& error) {
    std::cout << "DeviceError: " << error.what() << '\n';
  } catch (const rill::Error& error) {
    std::cout << "Error: " << error.what() << '\n';
  }
  return 1;
}

void fork_after_first_use() {
  threes().ready().get();
  const pid_t child = ::fork();
  if (child == 0) ::_exit(report_errors(compute));
  int status = 0;
  ::waitpid(child, &status, 0);
  std::cout << "status " << (WIFEXITED(status) ? WEXITSTATUS(status) : -1) << '\n';
  compute();
}

void stay_idle() {
  auto a = rill::ones<int>({1 << 20});
  add(a, 1);
  print_on_host(a);
  rill::sync();
  // A thread that spins uses all of every interval, so one quiet interval shows that there is none.
  for (int interval = 0; interval < 50; ++interval) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(200ms);
    if (std::clock() - before < CLOCKS_PER_SEC / 500) {
      std::cout << "idle\n";
      return;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::cout << std::unitbuf;  // A forked child ends without flushing.
  const std::map<std::string_view, void (*)()> scenarios{
      {"compute", compute},
      {"relax", compare_relax_with_the_host},
      {"look-after-each-call", look_after_each_call},
      {"exceed-memory-limit", exceed_the_memory_limit},
      {"exit-with-pending-work", exit_with_pending_work},
      {"exit-with-failures", exit_with_failures},
      {"exit-with-global-arrays", exit_with_global_arrays},
      {"end-with-thread-local-arrays", end_with_thread_local_arrays},
      {"fork", fork_after_first_use},
      {"idle", stay_idle},
  };
  return argc == 2 ? report_errors(scenarios.at(argv[1])) : 2;
}
