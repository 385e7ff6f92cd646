#pragma once

#include <span>
#include <string>

namespace lbm {

// `flows` has the density of a cube of that size, and then each component of the velocity. Both throw
// std::runtime_error if the file cannot be written.

/// VTK's image format, which ParaView opens.
void write_vtk(const std::string& path, std::span<const float> flows, int size);
/// The speed in the middle plane of y, from dark for rest to light for `top_speed`.
void write_png(const std::string& path, std::span<const float> flows, int size, float top_speed);

}  // namespace lbm
