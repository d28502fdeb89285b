#include "node/runtime/disk_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace crosscheck::node {

DiskFile::~DiskFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<Bytes> DiskFile::read() const {
  if (!std::filesystem::exists(path_)) return std::nullopt;
  Bytes contents(std::filesystem::file_size(path_), '\0');
  std::ifstream file(path_, std::ios::binary);
  require(file.read(contents.data(), static_cast<std::streamsize>(contents.size())).good(), "read");
  return contents;
}

void DiskFile::write(uint64_t offset, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    require(written > 0, "write");
    bytes.remove_prefix(written);
    offset += written;
  }
}

void DiskFile::truncate(uint64_t size_bytes) {
  require(ftruncate(descriptor(), static_cast<off_t>(size_bytes)) == 0, "truncate");
}

void DiskFile::sync() { require(fdatasync(descriptor()) == 0, "sync"); }

int DiskFile::descriptor() {
  if (descriptor_ >= 0) return descriptor_;
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  require(descriptor_ >= 0, "open");
  sync_folder(std::filesystem::absolute(path_).parent_path());
  return descriptor_;
}

void DiskFile::require(bool succeeded, std::string_view action) const {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", action, name()));
}

void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && fsync(descriptor) == 0;
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  if (!synced) throw std::system_error(cause, std::generic_category(), "cannot sync " + folder.string());
}

}  // namespace crosscheck::node
