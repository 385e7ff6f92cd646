// The folder holds:
//
//   <hash of the key>.rill          an entry: a checksum, then the binary. Its modification time is its last use.
//   <hash of the key>.rill.XXXXXX   an entry being written, or left by a crash and then evicted like any other
//   rill-tally                      its length measures what was stored since the last scan
//
// Nothing takes a lock, so a process that is stopped or killed holds nobody up. An entry is published by rename() and
// its bytes never change afterwards. Nothing is synced to disk: the checksum catches what a power cut leaves.
//
// A scan of the folder evicts down to three quarters of the limit, and the next is due when the tally shows that the
// last quarter may be used up. So the limit holds, but for stores in progress, and most stores need no scan.

#include "compile/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <tuple>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "base/file.hpp"

namespace rill::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hash_digits = 32;
constexpr std::uint64_t tally_capacity = 4096;
constexpr std::string_view extension = ".rill";

std::string entry_name(std::string_view key) { return digest({key}).append(extension); }

bool is_entry_name(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == hash_digits && name.substr(hash_digits).starts_with(extension);
}

// The checksum covers the file's name too, so an intact entry under the wrong name does not pass.
std::string checksum(std::string_view name, std::string_view payload) { return digest({digest({name, payload})}); }

// The file system's own time stamps are too coarse to order uses that are under a few milliseconds apart.
void mark_used(const File& file) {
  timespec now = {};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const timespec access_and_modification[] = {now, now};
  ::futimens(file.descriptor(), access_and_modification);
}

void create_private_folder(const fs::path& folder) {
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno == ENOENT && folder.has_relative_path()) {
    create_private_folder(folder.parent_path());
    ::mkdir(folder.c_str(), S_IRWXU);
  }
}

void publish(const fs::path& folder, const std::string& name, std::string_view binary) {
  const fs::path path = folder / name;
  const std::string bytes = checksum(name, binary).append(binary);
  std::string temporary = path.string() + ".XXXXXX";
  const File file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return;
  if (file.write(bytes)) {
    mark_used(file);
    if (::rename(temporary.c_str(), path.c_str()) == 0) return;
  }
  ::unlink(temporary.c_str());
}

/// Returns the bytes that are left.
std::uint64_t evict_down_to(const fs::path& folder, std::uint64_t target_bytes) {
  struct Entry {
    fs::path path;
    std::pair<std::int64_t, std::int64_t> used;
    std::uint64_t size_bytes;
  };
  std::vector<Entry> entries;
  std::uint64_t total_bytes = 0;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    struct stat info = {};
    if (!is_entry_name(path.filename().native()) || ::lstat(path.c_str(), &info) != 0) continue;
    entries.push_back({path, {info.st_mtim.tv_sec, info.st_mtim.tv_nsec}, static_cast<std::uint64_t>(info.st_size)});
    total_bytes += entries.back().size_bytes;
  }

  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total_bytes <= target_bytes) break;
    if (::unlink(entry.path.c_str()) == 0 || errno == ENOENT) total_bytes -= entry.size_bytes;
  }
  return total_bytes;
}

// Adds a store to the tally, and says whether the caller must scan. If so the tally is already empty again, so that
// stores made during the scan count toward the next one. A tally that cannot be kept means a scan every time.
bool fills_tally(const fs::path& folder, std::uint64_t size_bytes, std::uint64_t headroom_bytes) {
  const std::uint64_t count = size_bytes * tally_capacity / headroom_bytes + 1;
  const std::string marks(count, '|');
  const File tally(::open((folder / "rill-tally").c_str(),
                          O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR));
  if (std::cmp_not_equal(::write(tally.descriptor(), marks.data(), marks.size()), count)) return true;
  if (std::cmp_less(::lseek(tally.descriptor(), 0, SEEK_CUR), tally_capacity)) return false;
  std::ignore = ::ftruncate(tally.descriptor(), 0);
  return true;
}

}  // namespace

DiskCache::DiskCache(fs::path folder, std::uint64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

std::optional<std::string> DiskCache::objection() const {
  struct stat info = {};
  const bool is_own = ::stat(folder_.c_str(), &info) != 0 || !S_ISDIR(info.st_mode) ||
                      ((info.st_mode & (S_IWGRP | S_IWOTH)) == 0 && (info.st_uid == ::geteuid() || info.st_uid == 0));
  if (is_own) return std::nullopt;
  return fmt::format(
      "the kernel cache {} is not used, since other users can write to it; chmod go-w a folder of your own, "
      "or name another in RILL_CACHE_DIR",
      folder_.string());
}

std::optional<std::string> DiskCache::load(std::string_view key) const try {
  const std::string name = entry_name(key);
  // Without O_NONBLOCK, a FIFO in the entry's place would hang the caller.
  const File file(::open((folder_ / name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info = {};
  if (!file || ::fstat(file.descriptor(), &info) != 0) return std::nullopt;
  if (info.st_uid != ::geteuid() || std::cmp_greater(info.st_size, limit_bytes_)) return std::nullopt;

  std::optional<std::string> bytes = file.read();
  if (!bytes || bytes->size() < hash_digits) return std::nullopt;
  if (!bytes->starts_with(checksum(name, std::string_view(*bytes).substr(hash_digits)))) return std::nullopt;
  mark_used(file);
  bytes->erase(0, hash_digits);
  return bytes;
} catch (const std::exception&) {
  return std::nullopt;
}

bool DiskCache::store(std::string_view key, std::string_view binary) const try {
  const std::uint64_t headroom_bytes = limit_bytes_ / 4;
  const std::uint64_t target_bytes = limit_bytes_ - headroom_bytes;
  const std::uint64_t size_bytes = hash_digits + binary.size();
  if (size_bytes > target_bytes) return false;

  create_private_folder(folder_);
  publish(folder_, entry_name(key), binary);
  if (fills_tally(folder_, size_bytes, headroom_bytes)) evict_down_to(folder_, target_bytes);
  return true;
} catch (const std::exception&) {
  return false;
}

std::uint64_t DiskCache::shrink(std::uint64_t most_bytes) const {
  return fs::exists(folder_) ? evict_down_to(folder_, most_bytes) : 0;
}

}  // namespace rill::detail
