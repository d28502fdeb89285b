#include "lab/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace crosscheck::lab {

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path_, ignored);
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) {
    draft_ = fmt::format("{}.{}.partial", path_.string(), getpid());
  }
  file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "wbe");
  check(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (verdict_ && !bytes.empty()) check(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

Verdict OutputFile::finish() {
  if (file_ != nullptr) check(std::fclose(std::exchange(file_, nullptr)) == 0);
  if (verdict_ && !draft_.empty()) check(std::rename(draft_.c_str(), path_.c_str()) == 0);
  return verdict_;
}

void OutputFile::check(bool succeeded) {
  if (succeeded || !verdict_) return;
  verdict_ = reject(Code::file_error, "cannot write {}: {}", path_.string(), std::strerror(errno));
}

}  // namespace crosscheck::lab
