#include "node/repair/stopped_store.h"

#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

std::optional<Height> height_in(const std::optional<Bytes>& record) {
  return record && record->size() == sizeof(Height) ? std::optional(load<Height>(*record)) : std::nullopt;
}

}  // namespace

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
    return StoppedStore{std::move(*genesis), cache_bytes, std::move(database), home.snapshots_folder()};
  } catch (const DiskFault& fault) {
    return reject(Code::file_error, "{}", fault.what());
  }
}

std::optional<Height> StoppedStore::recorded_height() const { return height_in(readable(Table::tree, height_key)); }

Height StoppedStore::first_height() const {
  return height_in(readable(Table::tree, first_height_key)).value_or(Height{1});
}

std::optional<Bytes> StoppedStore::readable(Table table, ByteView key) const {
  try {
    return database->get(table, key);
  } catch (const DiskFault&) {
    return std::nullopt;
  }
}

Verdict check_no_store(const Home& home) {
  if (!std::filesystem::exists(home.store_folder())) return {};
  return reject(Code::already_done, "{} exists, and nothing was changed: to replace it, stop the node and move it away",
                home.store_folder().string());
}

}  // namespace crosscheck::node
