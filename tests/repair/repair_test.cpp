#include "node/repair/repair.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include <fstream>

#include "contracts/tables.h"
#include "core/files.h"
#include "core/item.h"
#include "node/repair/health.h"
#include "node/store/layout.h"
#include "tests/replica/lone_producer.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::node {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

constexpr size_t repair_cache_bytes = size_t{16} << 20U;

void quietly(std::string_view /*activity*/) {}

Bytes account_key(size_t user) { return contracts::tables::accounts.key(user_key(user).address()); }

template <class T>
std::string refusal(const Result<T>& result) {
  return result ? "it succeeded" : result.error().detail;
}

/// The home of a lone producer, with a payment in each block.
struct StoppedHome {
  explicit StoppedHome(uint64_t blocks, v1::Genesis origin = test_genesis(1)) : genesis(std::move(origin)) {
    EXPECT_TRUE(write_genesis(home, genesis) && write_config(home, {}));
    grow(blocks);
  }

  std::unique_ptr<Store> open() const { return Store::open(home.store_folder(), genesis, repair_cache_bytes).value(); }

  void grow(uint64_t blocks) {
    const auto store = open();
    Chain chain(*store, genesis.time_ms());
    while (blocks-- > 0) {
      const Height height = chain.tip().next_height();
      commit_alone(chain, {sign_payment({.nonce = height.value})}, round);
      roots[height.value] = store->state_root();
    }
  }

  void edit(Table table, ByteView key, const std::function<void(Bytes&)>& change) const {
    Database database(home.store_folder(), repair_cache_bytes);
    Bytes value = database.get(table, key).value_or("");
    change(value);
    Database::Batch batch(database);
    value.empty() ? batch.erase(table, key) : batch.put(table, key, value);
    database.write_durably(batch);
  }
  void set(Table table, ByteView key, ByteView value) const {
    edit(table, key, [&](Bytes& stored) { stored = value; });
  }
  void flip_last_bit(Table table, ByteView key) const {
    edit(table, key, [](Bytes& stored) { stored.at(stored.size() - 1) ^= 1; });
  }

  /// Damages the table files that hold `text`, so that RocksDB's own checksum fails.
  void rot(ByteView text) const {
    open();  // Moves the log into table files.
    for (auto [path, content] : files()) {
      const size_t place = content.find(text);
      if (path.extension() != ".sst" || place == Bytes::npos) continue;
      content[place] ^= 1;
      std::ofstream(path, std::ios::binary) << content;
    }
  }

  std::map<std::filesystem::path, Bytes> files() const {
    std::map<std::filesystem::path, Bytes> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      all[entry.path()] = entry.is_regular_file() ? read_file(entry.path(), 1U << 26U).value() : "";
    }
    return all;
  }

  Verification verify() const { return verify_store(home, folder.path(), quietly).value(); }

  void expect_repair_to(uint64_t height) const {
    EXPECT_EQ(roll_back_store(home, std::nullopt, quietly).value().height, Height{height});
    EXPECT_TRUE(verify().sound());
    EXPECT_EQ(open()->state_root(), roots.at(height));
  }

  testing::ScratchFolder folder;
  Home home{folder / "home"};
  v1::Genesis genesis;
  consensus::Round round = 0;
  std::map<uint64_t, Hash> roots;
};

/// Enough accounts for several pages of a scan, and for pages of the tree below the shards' own.
v1::Genesis crowded_genesis(uint32_t accounts) {
  v1::Genesis genesis = test_genesis(1);
  for (size_t number = 10; number < accounts; ++number) {
    v1::GenesisAccount& account = *genesis.add_accounts();
    account.set_address(user_key(number).address().str());
    account.set_balance(1);
  }
  return genesis;
}

TEST(Verify, PassesASoundStoreAndChangesNoFile) {
  const StoppedHome node(70);
  const auto before = node.files();
  const Verification found = node.verify();
  EXPECT_TRUE(found.sound());
  EXPECT_EQ(found.height, Height{70});
  EXPECT_EQ(found.state_root, node.roots.at(70));
  EXPECT_TRUE(node.files() == before);
  EXPECT_TRUE(check_state_root(*node.open()));
}

TEST(Verify, NamesChangedMissingAndStrayKeysWhichRollbackMends) {
  const StoppedHome node(3, crowded_genesis(2500));
  node.flip_last_bit(Table::state, account_key(1));
  node.set(Table::state, account_key(2), "");
  node.set(Table::state, "~", "stray");
  EXPECT_THAT(refusal(check_state_root(*node.open())), HasSubstr("crosscheck verify"));
  EXPECT_TRUE(check_state_root(*node.open(), 1000));
  EXPECT_THAT(node.verify().damage.listed,
              UnorderedElementsAre(Finding{"state/accounts", to_hex(account_key(1)), "wrong value"},
                                   Finding{"state/accounts", to_hex(account_key(2)), "missing"},
                                   Finding{"state", "7e", "should not exist"}));
  node.expect_repair_to(3);
}

TEST(Verify, NamesTheKeysBehindAFailedChecksum) {
  const StoppedHome node(3);
  node.set(Table::state, account_key(1), "a value to rot");
  node.rot("a value to rot");
  EXPECT_THAT([&] { return check_state_root(*node.open()); },
              ::testing::ThrowsMessage<DiskFault>(HasSubstr("crosscheck verify")));
  EXPECT_THAT(node.verify().damage.listed, Contains(Finding{"state/accounts", to_hex(account_key(1)), "unreadable"}));
  node.expect_repair_to(3);
}

TEST(Verify, FindsDamageToTheTreeTheHeightAndARecordedRoot) {
  const StoppedHome node(4);
  node.flip_last_bit(Table::tree, "j\4");
  node.set(Table::tree, Bytes("p\0\1", 3), "x");
  node.set(Table::tree, height_key, "x");
  node.edit(Table::history, history_key({2}, BlockPart::summary),
            [&](Bytes& summary) { summary.at(summary.find(node.roots.at(2).view())) ^= 1; });
  const Verification found = node.verify();
  EXPECT_EQ(found.first_wrong_result, Height{2});
  EXPECT_THAT(found.damage.listed,
              ElementsAre(Finding{"history/summary", "2", "wrong value"},
                          Finding{"tree", to_hex(height_key), "wrong value"}, Finding{"tree", "700001", "unreadable"},
                          Finding{"tree", "", "a record of the state tree is damaged"}));
  node.expect_repair_to(4);
  node.flip_last_bit(Table::tree, "j\4");
  EXPECT_THAT(node.verify().damage.listed, ElementsAre(Finding{"tree", "", "its pages and journal give another root"}));
}

TEST(Verify, NamesTheFirstBadBlockAndRollbackStopsBeforeIt) {
  const StoppedHome node(6);
  const auto expect_bad = [&](uint64_t height, const std::string& cause) {
    const BadHeight bad = node.verify().bad_block.value();
    EXPECT_EQ(bad.height, Height{height});
    EXPECT_THAT(bad.cause, HasSubstr(cause));
  };
  const auto edit_block = [&](uint64_t height, const std::function<void(v1::Block&)>& change) {
    node.edit(Table::history, history_key({height}, BlockPart::body), [&](Bytes& bytes) {
      v1::Block block;
      ASSERT_TRUE(block.ParseFromString(bytes));
      change(block);
      bytes = block.SerializeAsString();
    });
  };
  node.set(Table::history, history_key({6}, BlockPart::body), "");
  expect_bad(6, "missing");
  node.flip_last_bit(Table::history, history_key({5}, BlockPart::certificate));
  expect_bad(5, "statement has a bad signature");
  edit_block(4, [](v1::Block& block) { block.mutable_transactions(0)->mutable_signature()->back() ^= 1; });
  expect_bad(4, "transaction has a bad signature");
  edit_block(3, [](v1::Block& block) { block.clear_transactions(); });
  expect_bad(3, "do not match its header");
  EXPECT_THAT(refusal(roll_back_store(node.home, Height{4}, quietly)), HasSubstr("last block that verifies is 2"));
  node.expect_repair_to(2);
}

TEST(Repair, RefusesARunningNodeAnotherGenesisAndAHomeWithNoStore) {
  const StoppedHome node(2);
  {
    const auto running = node.open();
    EXPECT_THAT(refusal(roll_back_store(node.home, Height{1}, quietly)), HasSubstr("another node may be running"));
  }
  EXPECT_THAT(refusal(roll_back_store(node.home, Height{3}, quietly)), HasSubstr("ends at height 2"));
  ASSERT_TRUE(write_genesis(node.home, test_genesis(2)));
  EXPECT_THAT(refusal(roll_back_store(node.home, std::nullopt, quietly)), HasSubstr("another genesis"));
  EXPECT_THAT(refusal(verify_store({node.folder / "absent"}, node.folder.path(), quietly)), HasSubstr("no store"));
  EXPECT_EQ(node.open()->height(), Height{2});
}

TEST(Diff, NamesKeysAndOverlooksWhichQuorumWasSeen) {
  StoppedHome first(2);
  StoppedHome second(2);
  second.round = 1;
  first.grow(1);
  EXPECT_THAT(refusal(diff_stores(first.home, second.home, quietly)), HasSubstr("agree up to height 2"));
  second.grow(1);
  EXPECT_EQ(diff_stores(first.home, second.home, quietly).value().keys.count, 0U);

  first.flip_last_bit(Table::state, account_key(1));
  first.set(Table::state, account_key(2), "");
  EXPECT_THAT(
      diff_stores(first.home, second.home, quietly).value().keys.listed,
      UnorderedElementsAre(Finding{"state/accounts", to_hex(account_key(1)), "values differ"},
                           Finding{"state/accounts", to_hex(account_key(2)), "only in " + second.home.root.string()}));
  EXPECT_THAT(refusal(diff_stores(first.home, first.home, quietly)), HasSubstr("the same store"));
  EXPECT_THAT(refusal(diff_stores(first.home, StoppedHome(0, test_genesis(2)).home, quietly)),
              HasSubstr("different genesis"));
}

TEST(Rollback, KeepsDocumentsFactorsAndTheOldStore) {
  StoppedHome node(5);
  {
    const auto store = node.open();
    store->blobs().put_document(item_id("settled"), "settled");
    store->blobs().put_pending_document(item_id("pending"), "pending", {77});
    store->blobs().put_document(item_id("damaged"), "dameged");
    store->blobs().put_chunk("key", "chunk");
  }
  EXPECT_EQ(node.verify().damage.count, 1U);
  const Rollback done = roll_back_store(node.home, Height{3}, quietly).value();
  EXPECT_EQ(done.lost.count, 1U);
  {
    const auto store = node.open();
    EXPECT_EQ(store->state_root(), node.roots.at(3));
    EXPECT_FALSE(store->encoded_block({4}));
    EXPECT_EQ(store->blobs().document(item_id("settled")), "settled");
    EXPECT_EQ(store->blobs().pending_documents().at(item_id("pending")).expiry, Height{77});
    EXPECT_FALSE(store->blobs().document(item_id("damaged")));
    EXPECT_THAT(store->blobs().chunk_keys(), ElementsAre("key"));
    EXPECT_EQ(store->blobs().chunk("key"), "chunk");
  }
  node.grow(2);
  EXPECT_EQ(Store::open(done.replaced, node.genesis, repair_cache_bytes).value()->state_root(), node.roots.at(5));
}

TEST(Rollback, GoesOnPastADocumentThatCannotBeRead) {
  const StoppedHome node(1);
  std::vector<Bytes> documents;
  {
    const auto store = node.open();
    for (int number = 0; number < 100; ++number) {
      documents.push_back(fmt::format("<{}>{:5000}", number, ""));
      store->blobs().put_document(item_id(documents.back()), documents.back());
    }
  }
  node.rot("<50>");
  EXPECT_GE(roll_back_store(node.home, std::nullopt, quietly).value().lost.count, 1U);
  const auto store = node.open();
  const auto kept = [&](const Bytes& document) { return store->blobs().document(item_id(document)) == document; };
  EXPECT_FALSE(kept(documents[50]));
  EXPECT_GE(std::ranges::count_if(documents, kept), 95);
}

TEST(Rollback, LeavesAWholeStoreAtEveryStepAndClearsWhatAKillLeft) {
  const StoppedHome node(4);
  // A copy of the home is what a kill at that moment would leave.
  const testing::ScratchFolder copies;
  std::vector<Home> killed;
  ASSERT_TRUE(roll_back_store(node.home, Height{2}, [&](std::string_view /*activity*/) {
    killed.push_back({copies / std::to_string(killed.size())});
    std::filesystem::copy(node.home.root, killed.back().root, std::filesystem::copy_options::recursive);
  }));
  ASSERT_EQ(killed.size(), 3U);
  for (const Home& home : killed) {
    EXPECT_EQ(Store::open(home.store_folder(), node.genesis, repair_cache_bytes).value()->height(), Height{4});
    EXPECT_EQ(roll_back_store(home, Height{1}, quietly).value().state_root, node.roots.at(1));
  }
}

TEST(SpaceWatch, WarnsOnceAMinuteWhileSpaceIsLow) {
  const testing::ScratchFolder folder;
  SpaceWatch low(folder.path(), UINT64_MAX);
  EXPECT_THAT(low.check(std::chrono::seconds(1)).value(), HasSubstr("MiB are free for " + folder.path().string()));
  EXPECT_FALSE(low.check(std::chrono::seconds(60)));
  EXPECT_TRUE(low.check(std::chrono::seconds(61)));
  EXPECT_FALSE(SpaceWatch(folder.path(), 1).check(std::chrono::seconds(1)));
}

}  // namespace
}  // namespace crosscheck::node
