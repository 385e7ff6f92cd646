// A vector add in chunks on two streams. One fiber awaits it while another keeps running on the same thread.

#include <boost/fiber/all.hpp>
#include <cstdio>
#include <numeric>
#include <rill/fiber.hpp>
#include <rill/rill.hpp>
#include <span>
#include <vector>

int main() {
  constexpr int chunk = 1 << 18;
  constexpr int chunks = 8;
  std::vector<int> a(chunk * chunks), b(a.size(), 7), c(a.size());
  std::iota(a.begin(), a.end(), 0);

  rill::fiber::enable();
  const std::vector<rill::Stream> streams = rill::default_device().streams("add", 2);
  bool done = false;
  long turns = 0;

  boost::fibers::fiber adder([&] {
    for (int k = 0; k < chunks; ++k) {
      const auto part = [&](std::vector<int>& all) { return std::span(all).subspan(k * chunk, chunk); };
      streams[k % 2].run([&] { (rill::array(part(a)) + rill::array(part(b))).download(part(c)); });
    }
    rill::when_all(streams[0].ready(), streams[1].ready()).get();
    done = true;
  });
  boost::fibers::fiber counter([&] {
    for (; !done; ++turns) boost::this_fiber::yield();
  });
  adder.join();
  counter.join();

  int wrong = 0;
  for (std::size_t i = 0; i < c.size(); ++i) wrong += c[i] != a[i] + b[i] ? 1 : 0;
  std::printf("%d elements are wrong; the other fiber had %ld turns meanwhile\n", wrong, turns);
  return wrong == 0 && turns > 0 ? 0 : 1;
}
