#include "node/store/store.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "contracts/views.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {
namespace {

using ::testing::HasSubstr;

std::filesystem::path newest_store_log(const std::filesystem::path& folder) {
  std::filesystem::path newest;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".log") newest = std::max(newest, entry.path());
  }
  return newest;
}

std::string refusal_to_open(const std::filesystem::path& folder, const v1::Genesis& genesis = StoredChain::genesis()) {
  const auto store = Store::open(folder, genesis, StoredChain::cache_bytes);
  return store ? "it opened" : store.error().detail;
}

/// While it lasts no file of this process can grow past a size, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    static_cast<void>(std::signal(SIGXFSZ, handler_));
  }

 private:
  sighandler_t handler_;
  rlimit before_{};
};

TEST(Store, KeepsEveryPartOfABlockAcrossARestart) {
  StoredChain chain;
  const Hash genesis_root = chain.store().state_root();
  chain.commit();
  CommittedBlock block = *chain.commit({StoredChain::payment(1), StoredChain::payment(2)});
  const Hash root = chain.store().state_root();
  chain.reopen();

  Store& store = chain.store();
  EXPECT_EQ(store.height(), Height{2});
  EXPECT_EQ(store.state_root(), root);
  EXPECT_EQ(store.receipts_root(), block.receipts_root);
  EXPECT_EQ(contracts::height_of(store.state()), Height{2});
  EXPECT_EQ(store.encoded_block({2}), block.block.encode());
  EXPECT_EQ(store.certificate({2}).value().height(), 2);
  EXPECT_EQ(store.block_summary({0}).value().state_root(), genesis_root.view());
  EXPECT_EQ(store.block_summary({2}).value().hash(), block.hash.view());
  const auto& transactions = block.block.transactions;
  EXPECT_THAT(store.transaction_ids({2}), ::testing::ElementsAre(transactions[0]->id(), transactions[1]->id()));
  const FinalReceipt second = store.receipt(transactions[1]->id()).value();
  EXPECT_EQ(second.height, Height{2});
  EXPECT_EQ(second.receipt.fee(), Amount::tokens(1).units);

  EXPECT_FALSE(store.encoded_block({3}) || store.certificate({3}) || store.receipt({}));
  EXPECT_TRUE(store.transaction_ids({1}).empty());

  CommittedBlock with_event;
  with_event.block.header.set_height(3);
  with_event.events.emplace_back().mutable_payment()->set_paid(5);
  store.commit(with_event, {});
  EXPECT_EQ(store.block_events({3}).at(0).payment().paid(), 5);
}

TEST(Store, ReachesOneRootWhetherOrNotItRestartsAndProvesItsState) {
  StoredChain steady;
  StoredChain restarted;
  std::mt19937 random(1);
  for (int block = 1; block <= 300; ++block) {
    contracts::Changes changes;
    for (int count = 0; count < 20; ++count) {
      changes.push_back({fmt::format("~{}", random() % 3000), std::nullopt});
      if (random() % 4 != 0) changes.back().value = std::to_string(random());
    }
    steady.commit({}, changes);
    restarted.commit({}, changes);
    if (block % 70 == 0) restarted.reopen();
    ASSERT_EQ(restarted.store().state_root(), steady.store().state_root()) << block;
  }
  const Hash root = steady.store().state_root();
  for (int number = 0; number < 100; ++number) {
    const Bytes key = fmt::format("~{}", number);
    const auto value = steady.store().state().get(key);
    const auto [height, proof] = restarted.store().prove(key);
    EXPECT_EQ(height, Height{300});
    EXPECT_TRUE(value ? ics23::verify_presence(proof, root, key, *value) : ics23::verify_absence(proof, root, key));
  }
}

TEST(Store, ASnapshotStaysAtItsHeight) {
  StoredChain chain;
  chain.commit({}, {{"~changed", "old"}, {"~erased", "old"}});
  const auto snapshot = chain.store().snapshot();
  chain.commit({}, {{"~added", "new"}, {"~changed", "new"}, {"~erased", std::nullopt}});
  EXPECT_EQ(snapshot->height(), Height{1});
  EXPECT_EQ(snapshot->get("~added"), std::nullopt);
  EXPECT_EQ(snapshot->get("~changed"), "old");
  EXPECT_EQ(snapshot->get("~erased"), "old");
  EXPECT_EQ(chain.store().snapshot()->get("~changed"), "new");
  EXPECT_EQ(chain.store().state().get("~erased"), std::nullopt);
}

TEST(Store, ALogTornAnywhereLeavesWholeBlocks) {
  StoredChain chain;
  std::vector<Hash> roots{chain.store().state_root()};
  for (uint64_t height = 1; height <= 4; ++height) {
    chain.commit({StoredChain::payment(height)});
    roots.push_back(chain.store().state_root());
  }
  const auto log = newest_store_log(chain.folder());
  const auto log_bytes = std::filesystem::file_size(log);

  std::set<uint64_t> heights;
  for (uint64_t twelfths = 0; twelfths <= 12; ++twelfths) {
    const testing::ScratchFolder copy;
    std::filesystem::copy(chain.folder(), copy.path());
    std::filesystem::resize_file(copy.path() / log.filename(), log_bytes * twelfths / 12);
    const auto store = Store::open(copy.path(), StoredChain::genesis(), StoredChain::cache_bytes).value();
    const uint64_t height = *heights.insert(store->height().value).first;
    EXPECT_EQ(store->state_root(), roots.at(height));
    EXPECT_EQ(contracts::height_of(store->state()).value, height);
    EXPECT_FALSE(store->receipt(transaction_id(StoredChain::payment(height + 1).body())));
  }
  EXPECT_EQ(heights.size(), 5);
}

TEST(Store, AFailedWriteThrowsAndTheStoreResumesFromTheLastBlock) {
  StoredChain chain;
  chain.commit({StoredChain::payment(1)});
  const Hash root = chain.store().state_root();
  const contracts::Changes large{{"~large", Bytes(size_t{8} << 20U, 'x')}};
  {
    const FileSizeLimit limit(size_t{4} << 20U);
    EXPECT_THROW(chain.commit({}, large), DiskFault);
    EXPECT_EQ(chain.store().height(), Height{1});
    chain.close();
  }
  chain.reopen();
  EXPECT_EQ(chain.store().state_root(), root);
  chain.commit({}, large);
  EXPECT_EQ(chain.store().snapshot()->get("~large"), large[0].value);
}

TEST(Store, RefusesASecondNodeAnotherGenesisAndAnotherFormat) {
  StoredChain chain;
  EXPECT_THAT(refusal_to_open(chain.folder()), HasSubstr("another node may be running"));
  chain.close();

  v1::Genesis other = StoredChain::genesis();
  other.mutable_parameters()->set_seats(3);
  EXPECT_THAT(refusal_to_open(chain.folder(), other), HasSubstr("another genesis"));
  {
    Database database(chain.folder(), 1 << 20);
    Database::Batch batch(database);
    batch.put(Table::tree, "FORMAT", "2");
    database.write(batch);
  }
  EXPECT_THAT(refusal_to_open(chain.folder()), HasSubstr("has format 2"));
}

TEST(Store, RefusesATreeThatDoesNotMatchItsBlock) {
  StoredChain chain;
  chain.commit({StoredChain::payment(1)});
  chain.close();
  {
    Database database(chain.folder(), 1 << 20);
    Database::Batch batch(database);
    batch.put(Table::tree, "j\1", "");
    database.write(batch);
  }
  EXPECT_THAT(refusal_to_open(chain.folder()), HasSubstr("does not match block 1"));
}

TEST(Store, AnInvalidGenesisLeavesTheFolderFitForAValidOne) {
  const testing::ScratchFolder folder;
  v1::Genesis invalid = StoredChain::genesis();
  invalid.clear_producers();
  EXPECT_THAT(refusal_to_open(folder.path(), invalid), HasSubstr("the genesis is not valid"));
  EXPECT_EQ(refusal_to_open(folder.path()), "it opened");
}

TEST(StateCache, AgreesWithTheDatabaseAndKeepsToItsBound) {
  const testing::ScratchFolder folder;
  Database database(folder.path(), 1 << 20);
  constexpr size_t capacity_bytes = 8000;
  StateCache cache(database, capacity_bytes);
  std::mt19937 random(2);
  for (int step = 0; step < 5000; ++step) {
    contracts::Change change{std::to_string(random() % 60), std::nullopt};
    if (random() % 3 != 0) change.value = Bytes(1 + random() % 500, static_cast<char>(step));
    Database::Batch batch(database);
    batch.put_or_erase(Table::state, change.key, change.value);
    database.write(batch);
    cache.apply({change});

    const Bytes key = std::to_string(random() % 60);
    ASSERT_EQ(cache.get(key), database.get(Table::state, key));
    ASSERT_LE(cache.memory_bytes(), capacity_bytes);
  }
}

}  // namespace
}  // namespace crosscheck::node
