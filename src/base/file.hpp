#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rill::detail {

/// Owns a file descriptor. Takes the result of open() as it is: a negative one gives a File that is false.
class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  /// The whole file. Leaves the file position alone. On failure gives nothing and sets errno.
  std::optional<std::string> read() const;

  /// Writes over the file from that byte on. Leaves the file position alone. On failure gives false and sets errno.
  [[nodiscard]] bool write(std::string_view bytes, std::size_t first_byte = 0) const;

 private:
  int descriptor_;
};

}  // namespace rill::detail
