#include <spdlog/spdlog.h>

#include "node/repair/repair.h"
#include "node/snapshot/archivist.h"
#include "node/store/layout.h"
#include "tests/sync/growing_home.h"

namespace crosscheck::node {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

void unreported(std::string_view /*activity*/) {}

struct NoNetwork final : p2p::Network {
  void send(p2p::PeerId /*peer*/, p2p::Channel /*channel*/, p2p::SharedBytes /*message*/) override {}
  void disconnect(p2p::PeerId /*peer*/, std::string /*reason*/) override {}
};

void await(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never came about");
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

size_t keys_in(Store& store, Table table) { return store.database().scan(table, "", "", SIZE_MAX).size(); }

uint64_t table_file_bytes(const std::filesystem::path& folder) {
  uint64_t total = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::error_code gone;
    const uint64_t size = entry.file_size(gone);
    if (!gone && entry.path().extension() == ".sst") total += size;
  }
  return total;
}

TEST(Pruning, StopsHistoryGrowingAndKeepsFactorsAndDocuments) {
  constexpr uint32_t interval = 50;
  spdlog::set_level(spdlog::level::off);
  GrowingHome node;
  node.open();
  Store& store = *node.store;
  const ItemId item = ItemId::of(sha256("a story").view());
  store.blobs().put_document(item, "a story");
  store.blobs().put_chunk("disputed", "factors");
  NoNetwork network;
  Archivist archivist(store, network, node.home.snapshots_folder(),
                      {.snapshot_interval_blocks = interval, .keep_blocks = 10});
  archivist.start([](const std::exception& failure) { ADD_FAILURE() << failure.what(); });

  uint64_t block_bytes = 0;
  const auto run_to = [&](uint64_t height) {
    while (store.height().value <= height) {
      const SharedCommit committed = node.grow_by_one(10);
      archivist.committed(committed);
      block_bytes += committed->block.encode().size();
      const uint64_t before = store.height().value - 1;
      if (before > 0 && before % interval == 0) await([&] { return exists(node.snapshot_path(before)); });
    }
    await([&] { return store.first_height().value == height - interval - short_lifetime + 1; });
    await([&] { return !store.encoded_block({store.first_height().value - 1}); });
    return std::pair(keys_in(store, Table::history), keys_in(store, Table::receipts));
  };
  const auto early = run_to(200);
  const auto late = run_to(1000);
  EXPECT_EQ(late.second, early.second);
  // Blocks differ in whether they have events of their own.
  EXPECT_NEAR(late.first, early.first, 3);

  EXPECT_THAT(SnapshotFile::finished_heights(node.home.snapshots_folder()), ElementsAre(Height{950}, Height{1000}));
  EXPECT_FALSE(store.receipt(transaction_id(payment_in_block(930).body())));
  EXPECT_TRUE(store.receipt(transaction_id(payment_in_block(931).body())));
  EXPECT_TRUE(store.block_summary({0}));
  EXPECT_EQ(store.blobs().document(item), "a story");
  EXPECT_EQ(store.blobs().chunk("disputed"), "factors");

  // A snapshot under way holds on to what is pruned meanwhile, and a later round gives that space back.
  for (const uint64_t height : {1050, 1100}) run_to(height);
  await([&] { return table_file_bytes(node.home.store_folder()) < block_bytes / 3; });
}

TEST(Pruning, KeepsTheHeadersAroundAChangeOfProducers) {
  GrowingHome node;
  node.open();
  for (uint64_t height = 1; height <= 10; ++height) {
    CommittedBlock committed;
    committed.block.header.set_height(height);
    committed.block.header.set_producers_hash(height <= 4 ? "old" : "new");
    committed.block.header.set_next_producers_hash(height < 4 ? "old" : "new");
    committed.certificate.set_height(height);
    node.store->commit(committed, {});
  }
  for (uint64_t first = 2; first <= 9; ++first) node.store->prune({first});
  for (uint64_t height = 1; height <= 10; ++height) {
    const bool kept = height == 4 || height == 5 || height >= 9;
    EXPECT_EQ(node.store->block_summary({height}).has_value(), kept) << height;
    EXPECT_EQ(node.store->certificate({height}).has_value(), kept) << height;
    EXPECT_EQ(node.store->encoded_block({height}).has_value(), height >= 9) << height;
  }
}

TEST(Pruning, DropsTheIdsThatCameWithASnapshot) {
  GrowingHome old;
  old.snapshot_at(30);
  GrowingHome young;
  young.start_from(old, 30);
  young.grow_to(60);
  young.store->prune({35});
  EXPECT_EQ(height_in_history_key(young.store->database().scan(Table::history, "", "", 1).at(0).first), Height{35});
}

class PrunedStore : public ::testing::Test {
 protected:
  PrunedStore() {
    node.snapshot_at(50);
    node.snapshot_at(70);
    node.grow_to(80);
    root = node.store->state_root();
    node.store->prune({25});
    node.close();
  }

  Result<Verification> verify(const GrowingHome& of) const {
    return verify_store(of.home, of.folder.path(), unreported);
  }

  GrowingHome node;
  Hash root;
};

TEST_F(PrunedStore, IsVerifiedAndRepairedFromItsSnapshot) {
  const Verification sound = verify(node).value();
  EXPECT_TRUE(sound.sound());
  EXPECT_EQ(std::pair(sound.base, sound.height), std::pair(Height{50}, Height{80}));

  node.open();
  Database::Batch batch(node.store->database());
  batch.put(Table::state, "~stray", "value");
  batch.erase(Table::receipts, transaction_id(payment_in_block(60).body()).view());
  node.store->database().write(batch);
  node.close();
  EXPECT_EQ(verify(node).value().damage.count, 2);
  EXPECT_THAT(complaint(roll_back_store(node.home, Height{40}, unreported)), HasSubstr("snapshot of height 50"));
  EXPECT_EQ(roll_back_store(node.home, std::nullopt, unreported).value().state_root, root);
  EXPECT_TRUE(verify(node).value().sound());
  EXPECT_EQ(roll_back_store(node.home, Height{50}, unreported).value().height, Height{50});
  EXPECT_TRUE(verify(node).value().sound());
}

TEST_F(PrunedStore, FallsBackOnALaterSnapshotAndSaysWhenItHasNone) {
  flip_bit_in_file(node.snapshot_path(50), 100);
  const Verification found = verify(node).value();
  EXPECT_EQ(found.base, Height{70});
  ASSERT_EQ(found.damage.count, 1);
  EXPECT_EQ(found.damage.listed.at(0).table, "snapshots");
  std::filesystem::remove(node.snapshot_path(70));
  EXPECT_THAT(complaint(verify(node)), HasSubstr("no sound snapshot"));
  EXPECT_THAT(complaint(roll_back_store(node.home, std::nullopt, unreported)), HasSubstr("no sound snapshot"));
}

TEST_F(PrunedStore, AgreesWithOneThatStartedFromASnapshot) {
  GrowingHome young;
  young.start_from(node, 70);
  young.grow_to(80);
  young.close();
  EXPECT_TRUE(verify(young).value().sound());
  const StoreDifferences found = diff_stores(node.home, young.home, unreported).value();
  EXPECT_EQ(found.keys.count, 0);
  EXPECT_EQ(found.first, Height{71});
}

/// Bytes that this thread has read from any file.
uint64_t bytes_read_so_far() {
  std::string name;
  uint64_t count = 0;
  std::ifstream("/proc/thread-self/io") >> name >> count;
  return count;
}

TEST(Restarting, ReadsNoMoreAtAHundredThousandBlocksThanTwiceThatAtAThousand) {
  if (bytes_read_so_far() == 0) GTEST_SKIP() << "this kernel does not count what a thread reads";
  GrowingHome node(test_genesis(1));
  node.open();
  const auto restart_at = [&](uint64_t height) {
    while (node.store->height().value < height) {
      CommittedBlock committed;
      committed.block.header.set_height(node.store->height().value + 1);
      node.store->commit(committed, {});
    }
    node.close();
    const uint64_t before = bytes_read_so_far();
    node.open();
    return bytes_read_so_far() - before;
  };
  const uint64_t young = restart_at(1000);
  // Opening replays the log since the last flush, and flushes. So both restarts have 1,000 blocks of it.
  restart_at(99'000);
  EXPECT_LT(restart_at(100'000), 2 * young);
}

}  // namespace
}  // namespace crosscheck::node
