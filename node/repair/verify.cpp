#include "node/repair/comparison.h"
#include "node/repair/stopped_store.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

/// The replay is the first database, and the store the second.
std::string_view damage_words(Difference difference) {
  switch (difference) {
    case Difference::only_first:
      return "missing";
    case Difference::only_second:
      return "should not exist";
    case Difference::changed:
      return "wrong value";
    case Difference::unreadable:
      break;
  }
  return "unreadable";
}

/// A shard's pages are written together, so each matches its parent on disk however far the shard lags the journal.
void check_pages_from(const Database& database, const Bytes& prefix, const Subtree* expected, Findings& damage) {
  const Bytes key = "p" + prefix;
  std::unique_ptr<StatePage> page;
  try {
    if (const auto bytes = database.get(Table::tree, key)) page = StatePage::decode(*bytes, prefix.size());
  } catch (const std::runtime_error&) {
    return damage.add(Table::tree, key, "unreadable");
  }
  if (expected != nullptr && !page) return damage.add(Table::tree, key, "missing");
  if (expected != nullptr && page->root().hash != expected->hash) {
    return damage.add(Table::tree, key, "does not match the page above it");
  }
  for (unsigned slot = 0; page && slot < StatePage::slots; ++slot) {
    if (!page->has_child[slot]) continue;
    check_pages_from(database, prefix + static_cast<char>(slot), &page->nodes[StatePage::slots + slot], damage);
  }
}

/// Which pages a store has written depends on its cache, so two sound trees need not hold the same records.
void check_stored_tree(const StoppedStore& source, const Hash& root, Findings& damage, const RepairProgress& progress) {
  for (unsigned shard = 0; shard < StatePage::slots * StatePage::slots; ++shard) {
    progress("Checking the state tree");
    const Bytes prefix{static_cast<char>(shard / StatePage::slots), static_cast<char>(shard % StatePage::slots)};
    check_pages_from(*source.database, prefix, nullptr, damage);
  }
  try {
    const StateTree tree([&](ByteView key) { return source.database->get(Table::tree, key); }, source.cache_bytes);
    if (tree.root() != root) damage.add(Table::tree, "", "its pages and journal give another root");
  } catch (const std::runtime_error& fault) {
    damage.add(Table::tree, "", fault.what());
  }
}

}  // namespace

Result<Verification> verify_store(const Home& home, const std::filesystem::path& scratch,
                                  const RepairProgress& progress) {
  const auto source = StoppedStore::open(home);
  CROSSCHECK_TRY(source);
  const WorkFolder folder(scratch / ("crosscheck-verify-" + to_hex(random_bytes(8))));
  const auto replay = replay_blocks(*source, folder, std::nullopt, progress);
  CROSSCHECK_TRY(replay);
  Store& rebuilt = *replay->store;
  Verification result{rebuilt.height(), rebuilt.state_root(), replay->bad_block, replay->first_wrong_result};
  result.base = replay->base;
  Findings& damage = result.damage;
  damage = {replay->bad_snapshots, replay->bad_snapshots.size()};
  if (result.bad_block) return result;

  for (const Table table : {Table::state, Table::history, Table::receipts}) {
    compare_table(
        rebuilt.database(), *source->database, table,
        [&](ByteView key, Difference difference) {
          // The replay has only the ids and the last header from before its snapshot, and the store may have more.
          if (difference == Difference::only_second && predates(*source->database, table, key, result.base + 1)) return;
          if (difference == Difference::only_first && predates(rebuilt.database(), table, key, source->first_height()))
            return;
          if (difference == Difference::changed && is_certificate_key(table, key) &&
              height_in_history_key(key) == result.base)
            return;
          damage.add(table, key, damage_words(difference));
        },
        [&] { progress("Comparing the store with the replay"); });
  }
  for (const ByteView key : {format_key, genesis_key, height_key}) {
    const auto stored = source->readable(Table::tree, key);
    if (stored != rebuilt.database().get(Table::tree, key)) {
      damage.add(Table::tree, key, stored ? "wrong value" : "missing");
    }
  }
  if (source->readable(Table::tree, first_height_key) && source->first_height() == Height{1}) {
    damage.add(Table::tree, first_height_key, "wrong value");
  }
  check_stored_tree(*source, result.state_root, damage, progress);
  salvage_blobs(*source, nullptr, damage, progress);
  return result;
}

}  // namespace crosscheck::node
