#include "core/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <system_error>

namespace crosscheck {
namespace {

struct CloseFile {
  void operator()(FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using OpenFile = std::unique_ptr<FILE, CloseFile>;

std::unexpected<Error> file_fault(std::string_view verb, const std::filesystem::path& file, int number = errno) {
  return reject(Code::file_error, "cannot {} {}: {}", verb, file.string(), std::generic_category().message(number));
}

Verdict write_and_sync(const std::filesystem::path& draft, const std::filesystem::path& file, ByteView content,
                       mode_t mode) {
  const OpenFile out(::fdopen(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), "w"));
  if (!out || std::fwrite(content.data(), 1, content.size(), out.get()) != content.size() ||
      std::fflush(out.get()) != 0 || ::fsync(::fileno(out.get())) != 0) {
    return file_fault("write", file);
  }
  return {};
}

Verdict publish_file(const std::filesystem::path& file, ByteView content, mode_t mode, bool may_replace) {
  const std::filesystem::path folder = file.has_parent_path() ? file.parent_path() : ".";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return file_fault("make the folder", folder, error.value());

  const std::filesystem::path draft = folder / fmt::format(".draft-{}", to_hex(random_bytes(8)));
  Verdict verdict = write_and_sync(draft, file, content, mode);
  // Unlike rename, link fails if the name is taken.
  if (verdict && (may_replace ? ::rename : ::link)(draft.c_str(), file.c_str()) != 0) {
    verdict = errno == EEXIST ? reject(Code::already_done, "{} exists already, and was left as it is", file.string())
                              : file_fault("write", file);
  }
  std::filesystem::remove(draft, error);
  CROSSCHECK_TRY(verdict);

  const OpenFile listing(std::fopen(folder.c_str(), "re"));
  if (!listing || ::fsync(::fileno(listing.get())) != 0) return file_fault("sync the folder", folder);
  return {};
}

}  // namespace

Result<Bytes> read_file(const std::filesystem::path& file, size_t max_bytes) {
  const OpenFile in(std::fopen(file.c_str(), "re"));
  if (!in) return file_fault("read", file);
  Bytes content;
  std::array<char, 16'384> buffer{};
  for (size_t count = buffer.size(); count == buffer.size();) {
    count = std::fread(buffer.data(), 1, buffer.size(), in.get());
    if (std::ferror(in.get()) != 0) return file_fault("read", file);
    content.append(buffer.data(), count);
    if (content.size() > max_bytes) return reject(Code::oversized, "{} is over {} bytes", file.string(), max_bytes);
  }
  return content;
}

Verdict replace_file(const std::filesystem::path& file, ByteView content) {
  return publish_file(file, content, 0666, true);
}

Verdict create_private_file(const std::filesystem::path& file, ByteView content) {
  return publish_file(file, content, 0600, false);
}

}  // namespace crosscheck
