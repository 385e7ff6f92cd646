#pragma once

// The lattice-Boltzmann method on the D3Q19 lattice, with BGK collisions. Axes are z, y and x.

#include <bit>
#include <numbers>
#include <rill/rill.hpp>

namespace lbm {

// clang-format off
RILL_SHARED(
  inline constexpr int directions = 19;

  /// A direction's step along an axis. After the rest, they come in opposite pairs.
  constexpr int step(int direction, int axis) {
    constexpr int steps[3][directions] = {{0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0},
                                          {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1},
                                          {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1}};
    return steps[axis][direction];
  }
  constexpr int opposite(int direction) { return direction == 0 ? 0 : direction % 2 == 1 ? direction + 1 : direction - 1; }
  constexpr float weight(int direction) { return direction == 0 ? 1.0F / 3 : direction <= 6 ? 1.0F / 18 : 1.0F / 36; }

  struct Flow {
    float density;
    float velocity[3];
  };

  /// Calls `visit` with each direction as a constant, so that no table is left in the kernel.
  template <int Direction = 0, class Visit>
  inline void each_direction(const Visit& visit) {
    visit(Direction);
    if constexpr (Direction + 1 < directions) each_direction<Direction + 1>(visit);
  }

  /// `total` plus `value` times a step.
  inline float add_step(float total, int sign, float value) { return sign == 0 ? total : sign > 0 ? total + value : total - value; }

  inline Flow flow_of(const float (&f)[directions]) {
    Flow flow{};
    each_direction([&](int q) {
      flow.density += f[q];
      for (int axis = 0; axis < 3; ++axis) flow.velocity[axis] = add_step(flow.velocity[axis], step(q, axis), f[q]);
    });
    const float volume = 1 / flow.density;
    for (float& component : flow.velocity) component *= volume;
    return flow;
  }

  inline float equilibrium(int q, const Flow& flow) {
    const auto [w, v, u] = flow.velocity;
    const float along = 3 * add_step(add_step(add_step(0, step(q, 0), w), step(q, 1), v), step(q, 2), u);
    return weight(q) * flow.density * (1 - 1.5F * (u * u + v * v + w * w) + along * (1 + 0.5F * along));
  }

  struct Lattice {
    int size;     ///< Along each axis of the whole grid.
    float rate;   ///< Of relaxation.
    float speed;  ///< Of the vortex, or of the lid.
    bool wraps[3];  ///< The axis is periodic and has no halo.
  };

  /// Pulls each population from its neighbour, or with Walls back from the wall, and collides them. The lid is at the top
  /// of z, and moves along x.
  template <bool Walls>
  inline void advance_cell(rill::Index<3> i, const rill::View<float, 4>& to, const rill::View<const float, 4>& from,
                                                          rill::Index<3> first, const Lattice& lattice) {
    std::int64_t offsets[3][3];
    bool is_wall[3][3];
    for (int axis = 0; axis < 3; ++axis) {
      const int place = static_cast<int>(first[axis] + i[axis]);
      for (int back = -1; back <= 1; ++back) {
        is_wall[axis][back + 1] = back != 0 && place == (back > 0 ? 0 : lattice.size - 1);
        const bool wraps = !Walls && lattice.wraps[axis] && is_wall[axis][back + 1];
        offsets[axis][back + 1] = (wraps ? back * (lattice.size - 1) : -back) * from.stride(axis + 1);
      }
    }
    const float* own = &from(0, i[0], i[1], i[2]);
    float f[directions];
    each_direction([&](int q) {
      const int z = step(q, 0) + 1, y = step(q, 1) + 1, x = step(q, 2) + 1;
      if (Walls && (is_wall[0][z] || is_wall[1][y] || is_wall[2][x])) {
        const float push = z == 0 && is_wall[0][z] ? 6 * weight(q) * lattice.speed : 0;
        f[q] = add_step(own[opposite(q) * from.stride(0)], step(q, 2), push);
      } else {
        f[q] = own[q * from.stride(0) + offsets[0][z] + offsets[1][y] + offsets[2][x]];
      }
    });
    const Flow flow = flow_of(f);
    float* result = &to(0, i[0], i[1], i[2]);
    each_direction([&](int q) {
      result[q * to.stride(0)] = f[q] + lattice.rate * (equilibrium(q, flow) - f[q]);
    });
  }
);
// clang-format on

/// A Taylor-Green vortex in the plane of z and x, or rest.
RILL_KERNEL(start, (rill::Index<3> i, rill::OutView<float, 4> f, rill::Index<3> first, int size, float speed), {
  const float wave = 2 * std::numbers::pi_v<float> / static_cast<float>(size);
  const float z = wave * static_cast<float>(first[0] + i[0]);
  const float x = wave * static_cast<float>(first[2] + i[2]);
  const Flow flow{1 - 0.75F * speed * speed * (std::cos(2 * x) + std::cos(2 * z)),
                  {speed * std::sin(x) * std::cos(z), 0, -speed * std::cos(x) * std::sin(z)}};
  for (int q = 0; q < directions; ++q) f(q, i[0], i[1], i[2]) = equilibrium(q, flow);
});

RILL_KERNEL_TEMPLATE(advance, (bool Walls), (Walls),
                     (rill::Index<3> i, rill::OutView<float, 4> to, rill::View<const float, 4> from,
                      rill::Index<3> first, Lattice lattice),
                     { advance_cell<Walls>(i, to, from, first, lattice); });

/// The density, and then the velocity along x, y and z.
RILL_KERNEL(measure, (rill::Index<3> i, rill::OutView<float, 4> flows, rill::View<const float, 4> from), {
  float f[directions];
  for (int q = 0; q < directions; ++q) f[q] = from(q, i[0], i[1], i[2]);
  const Flow flow = flow_of(f);
  flows(0, i[0], i[1], i[2]) = flow.density;
  for (int axis = 0; axis < 3; ++axis) flows(3 - axis, i[0], i[1], i[2]) = flow.velocity[axis];
});

/// Their sum depends on every bit and its place, and not on the order.
RILL_KERNEL(hash, (rill::Index<4> i, rill::View<const float, 4> f, rill::Index<3> first, int size), {
  std::uint64_t word = i[0];
  for (int axis = 0; axis < 3; ++axis) word = word * size + first[axis] + i[axis + 1];
  word = (word * 0x9e3779b97f4a7c15 + std::bit_cast<std::uint32_t>(f[i])) * 0xbf58476d1ce4e5b9;
  return (word ^ (word >> 31)) * 0x94d049bb133111eb;
});

}  // namespace lbm
