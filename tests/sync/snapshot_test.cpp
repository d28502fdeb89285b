#include "contracts/tables.h"
#include "core/files.h"
#include "node/repair/health.h"
#include "node/snapshot/manifest.h"
#include "tests/sync/growing_home.h"

namespace crosscheck::node {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Snapshots, RestoreAStoreThatProvesRefusesReplaysAndProduces) {
  GrowingHome old;
  old.grow_to(5);
  v1::Message posting;
  const ItemId item = ItemId::of(sha256("a story").view());
  posting.mutable_post_item()->set_item(item.str());
  commit_alone(*old.chain, {sign_message(posting, {.expiry = 10})});
  old.snapshot_at(50);

  GrowingHome young;
  young.start_from(old, 50);
  Store& store = *young.store;
  EXPECT_EQ(store.state_root().view(), old.store->block_summary({50})->state_root());
  EXPECT_TRUE(check_state_root(store));
  EXPECT_EQ(store.first_height(), Height{51});
  EXPECT_THAT(complaint(store.check_held({49})), HasSubstr("no block below 51"));
  EXPECT_TRUE(store.blobs().awaits_document(item));
  EXPECT_EQ(store.prove(contracts::tables::supply.key()).height, Height{50});

  // The oldest that has not expired, and the latest.
  for (const uint64_t height : {52 - short_lifetime, uint64_t{50}}) {
    GrowingHome replayer;
    replayer.start_from(old, 50);
    Mempool mempool({});
    ASSERT_TRUE(mempool.add(decoded(payment_in_block(height)), replayer.chain->admission()));
    const Block block = build_block(*replayer.chain, mempool, producer_key(0), 0).block;
    EXPECT_TRUE(replayer.chain->has_included(transaction_id(payment_in_block(height).body())));
    ASSERT_EQ(block.transactions.size(), 1);
    EXPECT_THAT(complaint(replayer.chain->execute(block)), HasSubstr("replays"));
  }

  young.grow_to(60);
  old.grow_to(60);
  young.open();
  EXPECT_EQ(young.chain->tip().hash, old.chain->tip().hash);
  EXPECT_EQ(young.store->state_root(), old.store->state_root());
}

TEST(Snapshots, AreOfTheirMomentAndAlikeOnEveryNode) {
  GrowingHome prompt;
  prompt.snapshot_at(30);
  GrowingHome late;
  late.grow_to(30);
  const auto state = late.store->snapshot();
  const SharedCommit next = late.grow_by_one();
  ASSERT_TRUE(make_snapshot(*late.store, *state, next->block, late.home.snapshots_folder(), [&] {
    EXPECT_THAT(SnapshotFile::finished_heights(late.home.snapshots_folder()), IsEmpty());
    late.grow_by_one();
  }));
  EXPECT_GT(late.store->height(), Height{40});
  EXPECT_EQ(read_file(late.snapshot_path(30), 1U << 24U).value(),
            read_file(prompt.snapshot_path(30), 1U << 24U).value());
}

TEST(Snapshots, CutALargeShardAndALongWindowIntoPieces) {
  v1::Genesis genesis = test_genesis(1);
  genesis.mutable_parameters()->set_transaction_lifetime(600);
  GrowingHome old(genesis);
  old.open();
  old.grow_by_one();
  contracts::Changes large;
  for (uint64_t number = 0; large.size() < 12; ++number) {
    const Bytes key = fmt::format("~{:06}", number);
    if (sha256(key).bytes[0] == 7) large.push_back({key, Bytes(size_t{300} << 10U, static_cast<char>(number))});
  }
  // No transaction could write these, so they go in beside a real block.
  Mempool mempool({});
  Candidate candidate = build_block(*old.chain, mempool, producer_key(0), 0);
  candidate.outcome.changes.insert(candidate.outcome.changes.end(), large.begin(), large.end());
  const v1::Certificate certificate = lone_certificate(candidate);
  old.chain->commit(std::move(candidate), certificate);
  old.snapshot_at(550);

  const auto file = SnapshotFile::open(old.snapshot_path(550)).value();
  const Manifest manifest = Manifest::parse(file->read_own(manifest_piece)).value();
  EXPECT_EQ(manifest.pieces() - manifest.first_window_piece(), 2);
  for (uint32_t number = 0; number < manifest.pieces(); ++number) EXPECT_LT(file->read_own(number).size(), 1'100'000);
  GrowingHome young(genesis);
  young.start_from(old, 550);
  EXPECT_TRUE(check_state_root(*young.store));
  EXPECT_EQ(young.store->snapshot()->get(large.back().key), large.back().value);
  EXPECT_TRUE(young.chain->has_included(transaction_id(payment_in_block(3).body())));
}

TEST(Snapshots, LeaveNothingWhenGivenUpOrOfADamagedState) {
  GrowingHome old;
  old.grow_to(30);
  const auto sound = old.store->snapshot();
  Database::Batch batch(old.store->database());
  batch.put(Table::state, "~stray", "value");
  old.store->database().write(batch);
  const Snapshot damaged(old.store->database(), sound->block());
  const Block next = old.grow_by_one()->block;
  const auto folder = old.home.snapshots_folder();

  int steps = 0;
  const auto give_up = [&] { return ++steps < 5 ? void() : throw std::runtime_error("stopped"); };
  EXPECT_THROW(std::ignore = make_snapshot(*old.store, *sound, next, folder, give_up), std::runtime_error);
  EXPECT_EQ(make_snapshot(*old.store, damaged, next, folder, [] {}).error().code, Code::bad_proof);
  EXPECT_TRUE(std::filesystem::is_empty(folder));
}

TEST(Snapshots, OfANewerFormatAreRefusedByName) {
  const testing::ScratchFolder folder;
  replace_file(folder / "9.snapshot", "crosscheck snapshot 2\nwhatever follows").value();
  EXPECT_THAT(complaint(SnapshotFile::open(folder / "9.snapshot")),
              HasSubstr("has snapshot format 2, but this program reads format 1"));
}

}  // namespace
}  // namespace crosscheck::node
