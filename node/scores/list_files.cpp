#include "node/scores/list_files.h"

#include <spdlog/spdlog.h>

#include "core/files.h"
#include "node/store/database.h"

namespace crosscheck::node {
namespace {

constexpr std::string_view list_file_extension = ".list";
constexpr size_t max_list_file_bytes = size_t{1} << 20U;

std::filesystem::path list_file_of(const std::filesystem::path& folder, ByteView annotator) {
  return (folder / to_hex(annotator)).replace_extension(list_file_extension);
}

}  // namespace

void write_list_file(const std::filesystem::path& folder, const v1::ScoreList& list) {
  const auto file = list_file_of(folder, list.head().annotator());
  if (const Verdict written = replace_file(file, list.SerializeAsString()); !written) {
    throw DiskFault(written.error().detail);
  }
}

void erase_list_file(const std::filesystem::path& folder, const Address& annotator) {
  std::filesystem::remove(list_file_of(folder, annotator.view()));
}

void restore_list_files(const std::filesystem::path& folder, credibility::Notary& notary,
                        credibility::ListKeeper& keeper) {
  if (!std::filesystem::exists(folder)) return;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() != list_file_extension) continue;
    const auto bytes = read_file(file, max_list_file_bytes);
    if (v1::ScoreList list; bytes && list.ParseFromString(*bytes) && credibility::check_list(list, notary)) {
      keeper.restore(list);
    } else {
      spdlog::warn("{} is damaged, or is no score list of this chain; it is passed over", file.string());
    }
  }
}

}  // namespace crosscheck::node
