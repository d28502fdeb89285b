#include "node/repair/backup.h"

#include "node/repair/stopped_store.h"
#include "node/snapshot/snapshot_file.h"

namespace crosscheck::node {
namespace {

void copy_durably(const std::filesystem::path& from, const std::filesystem::path& to, const RepairProgress& progress) {
  progress(fmt::format("Copying {}", from.filename().string()));
  if (!std::filesystem::is_directory(from)) {
    std::filesystem::copy_file(from, to);
    permissions(to, std::filesystem::perms::owner_write, std::filesystem::perm_options::add);
    return DiskFile(to).sync();
  }
  std::filesystem::create_directories(to);
  for (const auto& entry : std::filesystem::directory_iterator(from)) {
    // Closing any copy of the lock's descriptor would give up the lock.
    if (entry.path().filename() != "LOCK") copy_durably(entry, to / entry.path().filename(), progress);
  }
  sync_folder(to);
}

Result<Height> height_of_backup(const StoppedStore& store) {
  if (const auto height = store.recorded_height()) return *height;
  return reject(Code::file_error, "the backup is damaged: its store has lost its height");
}

}  // namespace

Result<Height> write_backup(const Home& home, const std::string& frozen_name, const std::filesystem::path& backup,
                            const RepairProgress& progress) {
  const Home frozen{home.snapshots_folder() / frozen_name};
  if (!frozen_name.starts_with("backup-") || frozen_name.contains('/') || !is_directory(frozen.store_folder())) {
    return reject(Code::not_found, "that node does not run in {}: give its own --home", home.root.string());
  }
  const WorkFolder source(home.snapshots_folder() / ("copying-" + frozen_name));
  std::filesystem::rename(frozen.root, source.path());
  const WorkFolder work(fmt::format("{}.{}", backup.string(), frozen_name));
  const Home copy{work.path()};
  copy_durably(source.path(), copy.root, progress);
  copy_durably(home.genesis_file(), copy.genesis_file(), progress);
  copy_durably(home.config_file(), copy.config_file(), progress);
  const auto store = StoppedStore::open(copy);
  CROSSCHECK_TRY(store);
  const auto height = height_of_backup(*store);
  CROSSCHECK_TRY(height);
  std::filesystem::rename(copy.root, backup);
  sync_folder(absolute(backup).parent_path());
  return *height;
}

Result<Height> restore_backup(const std::filesystem::path& backup, const Home& home, const RepairProgress& progress) {
  const auto source = StoppedStore::open(Home{backup});
  CROSSCHECK_TRY(source);
  const auto height = height_of_backup(*source);
  CROSSCHECK_TRY(height);
  if (!exists(home.genesis_file())) {
    return reject(Code::not_found, "{0} is not a node's home: make one with `crosscheck join --home {0} --genesis {1}`",
                  home.root.string(), Home{backup}.genesis_file().string());
  }
  CROSSCHECK_TRY(check_no_store(home));
  const auto genesis = read_genesis(home);
  CROSSCHECK_TRY(genesis);
  if (genesis->SerializeAsString() != source->genesis.SerializeAsString()) {
    return reject(Code::not_allowed, "nothing was changed: the backup comes from a different genesis");
  }

  const WorkFolder work(home.store_folder().string() + ".restoring");
  for (const Height snapshot : SnapshotFile::finished_heights(source->snapshots_folder)) {
    const WorkFolder part(home.snapshots_folder() / fmt::format("copy{}", SnapshotFile::unfinished_extension));
    std::filesystem::create_directories(part.path());
    copy_durably(SnapshotFile::finished_path(source->snapshots_folder, snapshot), part.path() / "pieces", progress);
    std::filesystem::rename(part.path() / "pieces", SnapshotFile::finished_path(home.snapshots_folder(), snapshot));
    sync_folder(home.snapshots_folder());
  }
  copy_durably(source->database->folder(), work.path(), progress);
  std::filesystem::rename(work.path(), home.store_folder());
  sync_folder(home.data_folder());
  return *height;
}

}  // namespace crosscheck::node
