// Two halves of a vector, each uploaded, computed and downloaded on a stream of its own.

#include <cstdio>
#include <numeric>
#include <rill/rill.hpp>
#include <span>
#include <vector>

int main() {
  constexpr int size = 1 << 20;
  constexpr int half = size / 2;
  std::vector<int> input(size), output(size);
  std::iota(input.begin(), input.end(), 0);

  const rill::Device device = rill::default_device();
  const std::vector<rill::Stream> streams = device.streams("half", 2);
  auto x = rill::empty<int>({size}, device);

  std::vector<rill::Future<>> downloads;
  for (const rill::Stream& stream : streams) {
    const int first = stream.index() * half;
    stream.run([&] {
      auto part = x.slice(first, first + half);
      part.upload(std::span(input).subspan(first, half));
      part = 3 * part + 1;
      downloads.push_back(part.download(std::span(output).subspan(first, half)));
    });
  }
  rill::when_all(downloads).get();

  int wrong = 0;
  for (int i = 0; i < size; ++i) wrong += output[i] != 3 * i + 1 ? 1 : 0;
  std::printf("%d of %d elements are wrong on %s\n", wrong, size, device.name().c_str());
  return wrong == 0 ? 0 : 1;
}
