#include "lab/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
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

bool opens_with(const std::filesystem::path& file, std::string_view opening) {
  std::string start(opening.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == opening;
}

Verdict check_replaceable(const std::filesystem::path& file, bool is_from_an_earlier_run) {
  if (std::error_code ignored; is_from_an_earlier_run || !std::filesystem::exists(file, ignored)) return {};
  return reject(Code::file_error, "the results would replace {}; give --out another folder", file.string());
}

}  // namespace crosscheck::lab
