#include "node/repair/stopped_store.h"

#include "node/store/layout.h"

namespace crosscheck::node {

Result<StoppedStore> StoppedStore::open(const Home& home) {
  if (!std::filesystem::is_directory(home.store_folder())) {
    return reject(Code::not_found, "{} holds no store: it is not the home of a node that has run", home.root.string());
  }
  const auto config = read_config(home);
  CROSSCHECK_TRY(config);
  auto genesis = read_genesis(home);
  CROSSCHECK_TRY(genesis);
  const size_t cache_bytes = size_t{config->store.cache_mebibytes} << 20U;
  try {
    auto database = std::make_unique<Database>(std::filesystem::canonical(home.store_folder()), cache_bytes / 8,
                                               Database::Access::read);
    CROSSCHECK_TRY(check_origin(*database, *genesis));
    return StoppedStore{std::move(*genesis), cache_bytes, std::move(database)};
  } catch (const DiskFault& fault) {
    return reject(Code::file_error, "{}", fault.what());
  }
}

std::optional<Height> StoppedStore::recorded_height() const {
  const auto record = readable(Table::tree, height_key);
  return record && record->size() == sizeof(Height) ? std::optional(load<Height>(*record)) : std::nullopt;
}

std::optional<Bytes> StoppedStore::readable(Table table, ByteView key) const {
  try {
    return database->get(table, key);
  } catch (const DiskFault&) {
    return std::nullopt;
  }
}

WorkFolder::WorkFolder(std::filesystem::path path) : path_(std::move(path)) { std::filesystem::remove_all(path_); }

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace crosscheck::node
