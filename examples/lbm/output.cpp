#include "output.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <vector>

namespace lbm {

void write_vtk(const std::string& path, std::span<const float> flows, int size) {
  const std::size_t cells = flows.size() / 4;
  std::vector<float> velocity(3 * cells);
  for (std::size_t at = 0; at < velocity.size(); ++at) velocity[at] = flows[(1 + at % 3) * cells + at / 3];
  const std::string last = std::to_string(size - 1);
  const std::string extent = "0 " + last + " 0 " + last + " 0 " + last;
  std::ofstream file(path, std::ios::binary);
  file << "<VTKFile type='ImageData' version='1.0' byte_order='LittleEndian' header_type='UInt64'>\n"
       << "<ImageData WholeExtent='" << extent << "' Origin='0 0 0' Spacing='1 1 1'><Piece Extent='" << extent << "'>\n"
       << "<PointData Scalars='density' Vectors='velocity'>\n"
       << "<DataArray type='Float32' Name='density' format='appended' offset='0'/>\n"
       << "<DataArray type='Float32' Name='velocity' NumberOfComponents='3' format='appended' offset='"
       << sizeof(std::uint64_t) + cells * sizeof(float) << "'/>\n"
       << "</PointData></Piece></ImageData>\n<AppendedData encoding=\"raw\">\n_";
  for (const std::span<const float> values : {flows.first(cells), std::span<const float>(velocity)}) {
    const std::uint64_t size_bytes = values.size_bytes();
    file.write(reinterpret_cast<const char*>(&size_bytes), sizeof(size_bytes));
    file.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(size_bytes));
  }
  file << "\n</AppendedData>\n</VTKFile>\n";
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}

void write_png(const std::string& path, std::span<const float> flows, int size, float top_speed) {
  const std::size_t cells = flows.size() / 4;
  std::vector<std::array<std::uint8_t, 3>> pixels;
  for (std::size_t z = size; z-- > 0;) {
    for (int x = 0; x < size; ++x) {
      const std::size_t cell = (z * size + size / 2) * size + x;
      const float speed = std::hypot(flows[cells + cell], flows[2 * cells + cell], flows[3 * cells + cell]);
      const float share = std::sqrt(std::fmin(speed / top_speed, 1.0F));
      const auto level = [](float value) { return static_cast<std::uint8_t>(255 * value); };
      pixels.push_back({level(share * share), level(share), level(0.3F + 0.5F * share)});
    }
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = size;
  image.format = PNG_FORMAT_RGB;
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error("cannot write " + path + ": " + image.message);
}

}  // namespace lbm
