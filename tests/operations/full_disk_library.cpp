// Preloaded into a program, this fills the disk under $FULL_FOLDER after $WRITES_LEFT writes and syncs. The write that
// meets the end gets half of its bytes in.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

enum class Room : char { enough, half, none };

Room room_for(int descriptor) {
  static const std::string folder = std::getenv("FULL_FOLDER");  // NOLINT(concurrency-mt-unsafe)
  static std::atomic<long> left =
      std::strtol(std::getenv("WRITES_LEFT"), nullptr, 10);  // NOLINT(concurrency-mt-unsafe)
  std::error_code closed;
  const std::string file = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), closed);
  if (!file.starts_with(folder)) return Room::enough;
  const long before = left--;
  if (before > 0) return Room::enough;
  return before == 0 ? Room::half : Room::none;
}

int no_space() {
  errno = ENOSPC;
  return -1;
}

ssize_t write_what_fits(long call, int descriptor, const void* bytes, size_t size, off_t offset) {
  const Room room = room_for(descriptor);
  if (room == Room::none || (room == Room::half && size < 2)) return no_space();
  return syscall(call, descriptor, bytes, room == Room::half ? size / 2 : size, offset);
}

int sync_if_room(long call, int descriptor) {
  return room_for(descriptor) == Room::enough ? static_cast<int>(syscall(call, descriptor)) : no_space();
}

}  // namespace

extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return write_what_fits(SYS_write, descriptor, bytes, size, 0);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return write_what_fits(SYS_pwrite64, descriptor, bytes, size, offset);
}

int fsync(int descriptor) { return sync_if_room(SYS_fsync, descriptor); }
int fdatasync(int descriptor) { return sync_if_room(SYS_fdatasync, descriptor); }
}
