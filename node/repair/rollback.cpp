#include <fcntl.h>

#include <cstdio>

#include "node/repair/stopped_store.h"
#include "node/runtime/disk_file.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

/// A durable write syncs every write before it.
void sync_rebuilt_store(Database& database) {
  Database::Batch batch(database);
  batch.put_or_erase(Table::tree, height_key, database.get(Table::tree, height_key));
  database.write_durably(batch);
}

/// Gives the old store's new place. The store's own name holds a whole store at every moment.
std::filesystem::path swap_stores(const std::filesystem::path& store, const std::filesystem::path& rebuilt) {
  std::filesystem::path replaced;
  for (unsigned number = 1; replaced.empty() || std::filesystem::exists(replaced); ++number) {
    replaced = fmt::format("{}.replaced-{}", store.string(), number);
  }
  // The new store leaves the work folder first, so that the old one is never where it would be cleared away.
  std::filesystem::rename(rebuilt, replaced);
  sync_folder(store.parent_path());
  if (renameat2(AT_FDCWD, replaced.c_str(), AT_FDCWD, store.c_str(), RENAME_EXCHANGE) != 0) {
    const int cause = errno;
    throw std::system_error(
        cause, std::generic_category(),
        fmt::format("cannot swap {} for the rebuilt store in {}", store.string(), replaced.string()));
  }
  sync_folder(store.parent_path());
  return replaced;
}

}  // namespace

Result<Rollback> roll_back_store(const Home& home, std::optional<Height> target, const RepairProgress& progress) {
  const auto source = StoppedStore::open(home);
  CROSSCHECK_TRY(source);
  if (const auto recorded = source->recorded_height(); target && recorded && *target > *recorded) {
    return reject(Code::out_of_range, "the store ends at height {}, below {}", recorded->value, target->value);
  }
  const std::filesystem::path& store = source->database->folder();
  const WorkFolder folder(store.string() + ".rebuilding");
  auto replay = replay_blocks(*source, folder, target, progress);
  CROSSCHECK_TRY(replay);
  Rollback result{replay->store->height(), replay->store->state_root(), replay->bad_block};
  result.base = replay->base;
  if (target && result.height != *target) {
    return reject(Code::out_of_range, "nothing was changed: the last block that verifies is {}, below {}",
                  result.height.value, target->value);
  }
  salvage_blobs(*source, &replay->store->blobs(), result.lost, progress);
  sync_rebuilt_store(replay->store->database());
  replay->store.reset();
  progress("Swapping the stores");
  result.replaced = swap_stores(store, folder.path());
  return result;
}

}  // namespace crosscheck::node
