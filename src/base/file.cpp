#include "base/file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace rill::detail {

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::optional<std::string> File::read() const {
  struct stat info = {};
  if (::fstat(descriptor_, &info) != 0) return std::nullopt;
  std::string bytes(static_cast<std::size_t>(info.st_size), '\0');
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = ::pread(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(done));
    if (count == 0) break;
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  bytes.resize(done);
  return bytes;
}

bool File::write(std::string_view bytes, std::size_t first_byte) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(first_byte + done));
    if (count >= 0) {
      done += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace rill::detail
