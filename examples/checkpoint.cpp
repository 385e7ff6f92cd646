// A solver that runs on while its checkpoints wait for a slow store, and that then takes in a message.
//
// A host function that only reads gets a snapshot, so later kernels do not wait for it. One that returns a future ends
// when that future does, which lets an outside event take part in the dependencies.

#include <algorithm>
#include <cstdio>
#include <rill/rill.hpp>
#include <vector>

namespace {

constexpr int size = 1000;
constexpr int steps = 400;
constexpr int steps_per_checkpoint = 100;

RILL_MAP(advance, (int& x, int speed), { x += speed; });

/// Stands for an asynchronous write or receive. The outside world takes the buffer, and says when it is done with it.
template <class T>
struct Request {
  explicit Request(rill::Slice<T> elements) {
    const auto post = [*this](rill::View<T> view) {
      buffer.set_value(view);
      return done.future();
    };
    rill::on_host(post, elements);
  }

  rill::Promise<rill::View<T>> buffer;
  rill::Promise<> done;
};

bool check(const char* what, const rill::View<const int>& values, int expected) {
  const bool good = std::all_of(values.begin(), values.end(), [&](int value) { return value == expected; });
  std::printf("%s %s %d\n", what, good ? "holds" : "does NOT hold", expected);
  return good;
}

}  // namespace

int main() try {
  auto state = rill::zeros<int>({size});
  auto speed = rill::ones<int>({size});

  std::vector<Request<const int>> checkpoints;
  for (int step = 1; step <= steps; ++step) {
    advance(state, speed);
    if (step % steps_per_checkpoint == 0) checkpoints.emplace_back(state);
  }
  bool good = check("with no checkpoint written yet, the state", state.host_read(), steps);

  int step = 0;
  for (const auto& checkpoint : checkpoints) {
    step += steps_per_checkpoint;
    good &= check("a checkpoint", checkpoint.buffer.future().get(), step);
    checkpoint.done.set_value();
  }

  const Request<int> message(speed);
  advance(state, speed);  // Queued now, and run when the message has come.
  for (int& value : message.buffer.future().get()) value = -steps;
  message.done.set_value();
  good &= check("after the message, the state", state.host_read(), 0);
  return good ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "checkpoint: %s\n", error.what());
  return 1;
}
