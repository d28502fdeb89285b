#pragma once

#include <gmock/gmock.h>

#include "node/config.h"
#include "node/snapshot/transfer.h"
#include "tests/replica/lone_producer.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::node {

inline constexpr size_t small_cache_bytes = size_t{16} << 20U;
inline constexpr uint64_t short_lifetime = 20;

inline v1::Genesis short_lived_genesis() {
  v1::Genesis genesis = test_genesis(1);
  genesis.mutable_parameters()->set_transaction_lifetime(short_lifetime);
  genesis.mutable_accounts(0)->set_balance(Amount::tokens(1000).units);
  return genesis;
}

/// It lives as long as any may.
inline v1::Transaction payment_in_block(uint64_t height, uint64_t number = 0) {
  return sign_payment({.nonce = height * 1000 + number, .expiry = height + short_lifetime - 1});
}

/// A lone producer's home, with its store open.
struct GrowingHome {
  explicit GrowingHome(v1::Genesis origin = short_lived_genesis()) : genesis(std::move(origin)) {
    write_genesis(home, genesis).value();
    write_config(home, {.store = {.cache_mebibytes = 16}}).value();
  }

  void open() {
    close();
    store = Store::open(home.store_folder(), genesis, small_cache_bytes).value();
    store->stop_syncing();
    chain.emplace(*store, genesis.time_ms());
  }
  void close() {
    chain.reset();
    store.reset();
  }

  SharedCommit grow_by_one(uint64_t payments = 1) {
    if (!store) open();
    std::vector<v1::Transaction> transactions;
    while (payments-- > 0) transactions.push_back(payment_in_block(store->height().value + 1, payments));
    return commit_alone(*chain, transactions);
  }
  void grow_to(uint64_t height) {
    while (!store || store->height().value < height) grow_by_one();
  }
  /// It ends one block higher.
  void snapshot_at(uint64_t height) {
    grow_to(height);
    const auto state = store->snapshot();
    make_snapshot(*store, *state, grow_by_one()->block, home.snapshots_folder(), [] {}).value();
  }

  std::filesystem::path snapshot_path(uint64_t height) const {
    return SnapshotFile::finished_path(home.snapshots_folder(), {height});
  }
  /// Leaves the home as `join` does, with its store open.
  void start_from(const GrowingHome& other, uint64_t height) {
    std::filesystem::create_directories(home.snapshots_folder());
    std::filesystem::copy(other.snapshot_path(height), snapshot_path(height));
    restore_store(*SnapshotFile::open(snapshot_path(height)).value(), genesis, home.store_folder(), small_cache_bytes,
                  [](uint32_t, uint32_t) {})
        .value();
    open();
  }

  testing::ScratchFolder folder;
  Home home{folder / "home"};
  v1::Genesis genesis;
  std::unique_ptr<Store> store;
  std::optional<Chain> chain;
};

template <class T>
std::string complaint(const Result<T>& result) {
  return result ? "it succeeded" : result.error().detail;
}

inline void flip_bit_in_file(const std::filesystem::path& file, uint64_t offset) {
  std::fstream stream(file, std::ios::binary | std::ios::in | std::ios::out);
  const int byte = stream.seekg(static_cast<std::streamoff>(offset)).get();
  stream.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(byte ^ 1));
}

}  // namespace crosscheck::node
