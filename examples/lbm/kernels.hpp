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
  constexpr void each_direction(const Visit& visit) {
    visit(Direction);
    if constexpr (Direction + 1 < directions) each_direction<Direction + 1>(visit);
  }

  /// `total` plus `value` times a step.
  constexpr float add_step(float total, int sign, float value) { return sign == 0 ? total : sign > 0 ? total + value : total - value; }

  constexpr Flow flow_of(const float (&f)[directions]) {
    Flow flow{};
    each_direction([&](int q) {
      flow.density += f[q];
      flow.velocity[0] = add_step(flow.velocity[0], step(q, 0), f[q]);
      flow.velocity[1] = add_step(flow.velocity[1], step(q, 1), f[q]);
      flow.velocity[2] = add_step(flow.velocity[2], step(q, 2), f[q]);
    });
    const float volume = 1 / flow.density;
    return {flow.density, {flow.velocity[0] * volume, flow.velocity[1] * volume, flow.velocity[2] * volume}};
  }

  constexpr float equilibrium(int q, const Flow& flow) {
    const auto [w, v, u] = flow.velocity;
    const float along = 3 * add_step(add_step(add_step(0, step(q, 0), w), step(q, 1), v), step(q, 2), u);
    return weight(q) * flow.density * (1 - 1.5F * (u * u + v * v + w * w) + along * (1 + 0.5F * along));
  }

  struct Lattice {
    int size;     ///< Along each axis of the whole grid.
    float rate;   ///< Of relaxation.
    float speed;  ///< Of the vortex, or of the lid.
    bool wraps[2];  ///< z or y is periodic and has no halo.
  };

  /// What is beyond the ends of a row. A halo or a wall there is on all sides.
  enum class Ends { halo, other_end, wall };

  /// Pulls each population from its neighbour, or back from the wall, and collides them. The lid is at the top of z, and
  /// moves along x.
  template <Ends Beyond>
  inline void advance_cell(rill::Index<3> i, const rill::View<float, 4>& to, const rill::View<const float, 4>& from,
                           rill::Index<3> first, const Lattice& lattice) {
    const auto enters = [&](int q, int axis) {
      return step(q, axis) != 0 && static_cast<int>(first[axis] + i[axis]) == (step(q, axis) > 0 ? 0 : lattice.size - 1);
    };
    const auto offset = [&](int q, int axis) {
      const bool wraps = Beyond == Ends::other_end && (axis == 2 || lattice.wraps[axis]);
      return (wraps && enters(q, axis) ? lattice.size - 1 : -1) * step(q, axis) * from.stride(axis + 1);
    };
    const float* own = &from(0, i[0], i[1], i[2]);
    float f[directions];
    each_direction([&](int q) {
      if (Beyond == Ends::wall && (enters(q, 0) || enters(q, 1) || enters(q, 2))) {
        const float push = step(q, 0) < 0 && enters(q, 0) ? 6 * weight(q) * lattice.speed : 0;
        f[q] = add_step(own[opposite(q) * from.stride(0)], step(q, 2), push);
      } else {
        f[q] = own[q * from.stride(0) + offset(q, 0) + offset(q, 1) + offset(q, 2)];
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

RILL_KERNEL_TEMPLATE(advance, (Ends Beyond), (Beyond),
                     (rill::Index<3> i, rill::OutView<float, 4> to, rill::View<const float, 4> from,
                      rill::Index<3> first, Lattice lattice),
                     { advance_cell<Beyond>(i, to, from, first, lattice); });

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
