// A mesh whose border nodes go first, at high priority, so that they could be sent while the bulk is computed.
// The two kernels write one array through index lists; parts() says that those do not overlap.

#include <cstdint>
#include <cstdio>
#include <rill/rill.hpp>
#include <vector>

namespace {

RILL_KERNEL(advance, (std::int64_t i, rill::View<int> field, rill::View<const int> nodes, int amount),
            { field[nodes[i]] += amount; });

constexpr int side = 512;
constexpr int steps = 20;

bool on_border(int node) {
  return node < side || node >= side * (side - 1) || node % side == 0 || node % side == side - 1;
}

}  // namespace

int main() {
  std::vector<int> border_list, bulk_list;
  for (int node = 0; node < side * side; ++node) (on_border(node) ? border_list : bulk_list).push_back(node);
  const auto border_nodes = rill::array(border_list), bulk_nodes = rill::array(bulk_list);
  auto field = rill::zeros<int>({side * side});
  auto [edge, inner] = field.parts<2>();

  const rill::Device device = field.device();
  const rill::Stream border = device.stream("border", rill::Priority::high), bulk = device.stream("bulk");
  const rill::Event start = bulk.record(rill::Timing::on);
  for (int step = 0; step < steps; ++step) {
    advance.on(border)(rill::Range{border_nodes.size()}, edge, border_nodes, 2);
    advance.on(bulk)(rill::Range{bulk_nodes.size()}, inner, bulk_nodes, 1);
    bulk.wait(border.record());
  }
  const double seconds = bulk.record(rill::Timing::on).since(start).count();

  const std::vector<int> result = field.to_vector();
  int wrong = 0;
  for (int node = 0; node < side * side; ++node) wrong += result[node] != (on_border(node) ? 2 : 1) * steps ? 1 : 0;
  std::printf("%d nodes are wrong after %d steps, which took %.3f ms\n", wrong, steps, 1e3 * seconds);
  return wrong == 0 ? 0 : 1;
}
