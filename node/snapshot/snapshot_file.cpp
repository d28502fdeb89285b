#include "node/snapshot/snapshot_file.h"

#include <charconv>

#include "node/snapshot/manifest.h"
#include "p2p/network.h"

namespace crosscheck::node {
namespace {

constexpr std::string_view snapshot_title = "crosscheck snapshot ";
/// One long sync at the end would hold up the syncs of blocks on the same disk.
constexpr uint64_t bytes_between_syncs = uint64_t{8} << 20U;

struct PieceHead {
  uint32_t number = 0;
  uint32_t size_bytes = 0;
  Hash hash;
};

using PieceHeadBytes = std::array<char, sizeof(PieceHead)>;

}  // namespace

std::unique_ptr<SnapshotFile> SnapshotFile::create(const std::filesystem::path& path) {
  std::filesystem::create_directories(path.parent_path());
  std::filesystem::remove(path);
  std::unique_ptr<SnapshotFile> file(new SnapshotFile(path));
  const std::string title = fmt::format("{}{}\n", snapshot_title, snapshot_format);
  file->writer_.write(0, title);
  file->end_ = title.size();
  file->reader_.open(path, std::ios::binary);
  return file;
}

Result<std::unique_ptr<SnapshotFile>> SnapshotFile::open(const std::filesystem::path& path) {
  std::unique_ptr<SnapshotFile> file(new SnapshotFile(path));
  std::error_code error;
  const uint64_t file_bytes = std::filesystem::file_size(path, error);
  if (error) return reject(Code::file_error, "cannot read {}: {}", path.string(), error.message());
  file->reader_.open(path, std::ios::binary);
  Bytes title(std::min<uint64_t>(file_bytes, 32), '\0');
  if (!file->read_at(0, title)) return reject(Code::file_error, "cannot read {}", path.string());
  const size_t line_end = title.find('\n');
  uint32_t format = 0;
  if (!title.starts_with(snapshot_title) || line_end == Bytes::npos ||
      std::from_chars(&title[snapshot_title.size()], &title[line_end], format).ptr != &title[line_end]) {
    return reject(Code::file_error, "{} is not a snapshot", path.string());
  }
  if (format != snapshot_format) {
    return reject(Code::not_allowed, "{} has snapshot format {}, but this program reads format {}", path.string(),
                  format, snapshot_format);
  }

  file->end_ = line_end + 1;
  for (PieceHeadBytes bytes; file->read_at(file->end_, bytes);) {
    const auto head = std::bit_cast<PieceHead>(bytes);
    const uint64_t next = file->end_ + sizeof head + head.size_bytes;
    if (head.size_bytes == 0 || next > file_bytes) break;
    file->offsets_[head.number] = std::exchange(file->end_, next);
  }
  file->has_torn_end_ = file->end_ < file_bytes;
  return file;
}

std::filesystem::path SnapshotFile::finished_path(const std::filesystem::path& folder, Height height) {
  return folder / fmt::format("{}.snapshot", height.value);
}

std::vector<Height> SnapshotFile::finished_heights(const std::filesystem::path& folder) {
  std::vector<Height> heights;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    Height height;
    std::from_chars(name.data(), name.data() + name.size(), height.value);
    if (finished_path({}, height) == name) heights.push_back(height);
  }
  std::ranges::sort(heights);
  return heights;
}

Result<Bytes> SnapshotFile::read(uint32_t number) {
  const auto found = offsets_.find(number);
  if (found == offsets_.end()) return reject(Code::not_found, "{} lacks piece {}", path_.string(), number);
  PieceHeadBytes bytes{};
  if (read_at(found->second, bytes)) {
    const auto head = std::bit_cast<PieceHead>(bytes);
    Bytes piece(std::min<size_t>(head.size_bytes, p2p::max_message_bytes(p2p::Channel::snapshot)), '\0');
    if (read_at(found->second + sizeof head, piece) && sha256(piece) == head.hash) return piece;
  }
  return reject(Code::file_error, "piece {} of {} is damaged", number, path_.string());
}

Bytes SnapshotFile::read_own(uint32_t number) {
  auto piece = read(number);
  if (!piece) throw std::runtime_error(piece.error().detail);
  return std::move(*piece);
}

void SnapshotFile::append(uint32_t number, ByteView piece) {
  if (std::exchange(has_torn_end_, false)) writer_.truncate(end_);
  const PieceHead head{number, static_cast<uint32_t>(piece.size()), sha256(piece)};
  writer_.write(end_, view_of(std::span(&head, 1)));
  writer_.write(end_ + sizeof head, piece);
  offsets_[number] = std::exchange(end_, end_ + sizeof head + piece.size());
  if (end_ - synced_end_ < bytes_between_syncs) return;
  writer_.sync();
  synced_end_ = end_;
}

void SnapshotFile::finish(const std::filesystem::path& finished) {
  writer_.sync();
  std::filesystem::rename(path_, finished);
  path_ = finished;
  sync_folder(path_.parent_path());
}

bool SnapshotFile::read_at(uint64_t offset, std::span<char> bytes) {
  reader_.clear();
  return reader_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)).good();
}

}  // namespace crosscheck::node
