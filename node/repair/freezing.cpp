#include "node/repair/freezing.h"

#include "crosscheck/v1/backup.pb.h"

namespace crosscheck::node {
namespace {

/// Every large file is linked, not copied, so this is quick and takes little space.
Result<v1::FreezeStoreResponse> freeze_store(const Home& home, Store& store) {
  v1::FreezeStoreResponse response;
  response.set_name(fmt::format("backup-{}{}", to_hex(random_bytes(8)), SnapshotFile::unfinished_extension));
  const Home frozen{home.snapshots_folder() / response.name()};
  try {
    std::filesystem::create_directories(frozen.snapshots_folder());
    store.database().copy_to(frozen.store_folder());
    for (const Height height : SnapshotFile::finished_heights(home.snapshots_folder())) {
      std::filesystem::create_hard_link(SnapshotFile::finished_path(home.snapshots_folder(), height),
                                        SnapshotFile::finished_path(frozen.snapshots_folder(), height));
    }
    return response;
  } catch (const std::runtime_error& fault) {
    std::error_code ignored;
    std::filesystem::remove_all(frozen.root, ignored);
    return reject(Code::file_error, "{}", fault.what());
  }
}

struct FreezingCall {
  std::mutex mutex;
  OpenCall call;
};

}  // namespace

void add_backup(Routes& routes, const Home& home, Store& store, Archivist& archivist) {
  const auto open = std::make_shared<FreezingCall>();
  routes.add_deferred<v1::FreezeStoreRequest>([open, home, &store, &archivist](OpenCall call) {
    const std::scoped_lock lock(open->mutex);
    if (open->call) return call->finish(reject(Code::busy, "another backup is under way; try again shortly"));
    open->call = std::move(call);
    // No snapshot is replaced and no block pruned meanwhile, so the two fit each other.
    archivist.between_jobs([open, home, &store] {
      auto response = freeze_store(home, store);
      const std::scoped_lock answering(open->mutex);
      if (open->call) std::exchange(open->call, nullptr)->answer(std::move(response));
    });
  });
  routes.on_stop([open] {
    const std::scoped_lock lock(open->mutex);
    open->call.reset();
  });
}

}  // namespace crosscheck::node
