#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace bench {

/// The example's periodic flow in plain CUDA, with a halo along z. A stream of high priority computes the two faces and
/// packs them, while another computes the interior.
class HaloByHand {
 public:
  using Exchange = std::function<void(const float* sent, float* received, int count)>;

  /// `start` has the shape [direction, z, y, x], with the halo.
  HaloByHand(const std::vector<float>& start, int size, float rate, Exchange exchange);
  ~HaloByHand();

  void step();
  void wait() const;
  [[nodiscard]] std::vector<float> populations() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bench
