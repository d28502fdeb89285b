#include <benchmark/benchmark.h>

#include <random>

#include "contracts/beacon.h"
#include "node/config.h"
#include "node/store/store.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::node {
namespace {

constexpr size_t keys_per_block = 2000;
constexpr size_t default_cache_bytes = size_t{StoreConfig().cache_mebibytes} << 20U;

Bytes numbered_key(uint64_t number) { return "~" + Hasher().add_integer(number).finish().str(); }

/// `count` different keys out of the first `keys`, in order.
contracts::Changes scattered_changes(std::mt19937_64& random, size_t keys, size_t count, size_t value_bytes) {
  contracts::Changes changes;
  const size_t stride = keys / count;
  for (size_t index = 0; index < count; ++index) {
    Bytes value;
    while (value.size() < value_bytes) append_little_endian(value, random());
    changes.push_back({numbered_key(index * stride + random() % stride), std::move(value)});
  }
  std::ranges::sort(changes, {}, &contracts::Change::key);
  return changes;
}

std::vector<StateLeaf> leaves_of(const contracts::Changes& changes) {
  std::vector<StateLeaf> leaves;
  for (const auto& [key, value] : changes) leaves.push_back(StateLeaf::of(key, value));
  return leaves;
}

class ScratchStore {
 public:
  ScratchStore() {
    const SecretKey key = SecretKey::from_public_seed("producer");
    genesis_.set_chain_id("bench");
    *genesis_.mutable_parameters() = preset("devnet").value();
    v1::GenesisProducer& producer = *genesis_.add_producers();
    producer.set_key(key.address().str());
    producer.set_account(producer.key());
    producer.set_bond(genesis_.parameters().producer_bond());
    producer.set_beacon_commitment(contracts::first_beacon_commitment(key, "bench").str());
    open();
  }

  void open() { store_ = Store::open(folder_.path(), genesis_, default_cache_bytes).value(); }
  void close() { store_.reset(); }
  void commit(const contracts::Changes& changes) {
    CommittedBlock committed;
    committed.block.header.set_height(store_->height().value + 1);
    store_->commit(committed, changes);
  }

 private:
  testing::ScratchFolder folder_;
  v1::Genesis genesis_;
  std::unique_ptr<Store> store_;
};

/// One block's update of a tree that is in memory, with the hashing of keys and values and the encoding of pages.
void tree_update(benchmark::State& state) {
  const auto keys = static_cast<size_t>(state.range(0));
  std::mt19937_64 random(keys);
  StateTree tree([](ByteView) { return std::nullopt; }, SIZE_MAX);
  benchmark::DoNotOptimize(tree.update(leaves_of(scattered_changes(random, keys, keys, 8))));
  double written_bytes = 0;
  while (state.KeepRunning()) {
    state.PauseTiming();
    const auto changes = scattered_changes(random, keys, keys_per_block, 64);
    state.ResumeTiming();
    for (const auto& write : tree.update(leaves_of(changes))) written_bytes += std::ssize(write.value.value_or(""));
  }
  state.counters["written_bytes"] = {written_bytes, benchmark::Counter::kAvgIterations};
  state.counters["memory_bytes"] = static_cast<double>(tree.memory_bytes());
}

/// One block's durable write. The processor time includes RocksDB's flushes and compactions.
void store_commit(benchmark::State& state) {
  const auto keys = static_cast<size_t>(state.range(0));
  std::mt19937_64 random(keys);
  ScratchStore store;
  store.commit(scattered_changes(random, keys, keys, 8));
  while (state.KeepRunning()) {
    state.PauseTiming();
    const auto changes = scattered_changes(random, keys, keys_per_block, state.range(1));
    state.ResumeTiming();
    store.commit(changes);
  }
  store.close();
  const auto start = std::chrono::steady_clock::now();
  store.open();
  state.counters["reopen_seconds"] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Opening a store with this many blocks of history.
void store_open(benchmark::State& state) {
  std::mt19937_64 random(state.range(0));
  ScratchStore store;
  for (int64_t block = 0; block < state.range(0); ++block) store.commit(scattered_changes(random, 1000, 4, 64));
  while (state.KeepRunning()) {
    state.PauseTiming();
    store.close();
    state.ResumeTiming();
    store.open();
  }
}

BENCHMARK(tree_update)->Arg(100'000)->Arg(1'000'000)->Iterations(512)->Unit(benchmark::kMillisecond);
BENCHMARK(store_commit)
    ->Args({1'000'000, 64})
    ->Args({20'000, 1024})
    ->Iterations(512)
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(store_open)->Arg(1000)->Arg(100'000)->Iterations(1)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace crosscheck::node
