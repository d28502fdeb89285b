#include "node/repair/comparison.h"
#include "node/repair/stopped_store.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

std::string difference_words(Difference difference, const Home& first, const Home& second) {
  if (difference == Difference::changed) return "values differ";
  if (difference == Difference::unreadable) return "unreadable in one of them";
  return "only in " + (difference == Difference::only_first ? first : second).root.string();
}

std::string shared_history_words(const StoppedStore& first, const StoppedStore& second, Height last,
                                 const RepairProgress& progress) {
  const Height shared = std::max(first.first_height(), second.first_height());
  if (shared > Height{1} && shared > last) return "they hold no block in common";
  for (Height height = shared > Height{1} ? shared : Height{0}; height <= last; height = height + 1) {
    progress("Comparing the roots");
    const Bytes key = history_key(height, BlockPart::summary);
    if (first.readable(Table::history, key) != second.readable(Table::history, key)) {
      return fmt::format("their blocks or roots first differ at height {}", height.value);
    }
  }
  return fmt::format("their blocks and roots agree up to height {}", last.value);
}

}  // namespace

Result<StoreDifferences> diff_stores(const Home& first, const Home& second, const RepairProgress& progress) {
  if (std::error_code absent; std::filesystem::equivalent(first.store_folder(), second.store_folder(), absent)) {
    return reject(Code::malformed, "{} and {} have the same store", first.root.string(), second.root.string());
  }
  const auto left = StoppedStore::open(first);
  CROSSCHECK_TRY(left);
  const auto right = StoppedStore::open(second);
  CROSSCHECK_TRY(right);
  if (left->genesis.SerializeAsString() != right->genesis.SerializeAsString()) {
    return reject(Code::not_allowed, "the stores cannot be compared: each comes from a different genesis");
  }
  const auto height = left->recorded_height();
  const auto other_height = right->recorded_height();
  if (!height || !other_height) {
    return reject(Code::file_error, "the store has lost its height; run `crosscheck verify --home {}`",
                  (height ? second : first).root.string());
  }
  if (*height != *other_height) {
    const Height lower = std::min(*height, *other_height);
    return reject(Code::not_allowed,
                  "the states cannot be compared: {} is at height {} and {} at {}; {}. Check each with `crosscheck "
                  "verify`, or take a copy of the higher back with `crosscheck rollback --to {}`",
                  first.root.string(), height->value, second.root.string(), other_height->value,
                  shared_history_words(*left, *right, lower, progress), lower.value);
  }

  StoreDifferences result{.height = *height, .first = std::max(left->first_height(), right->first_height())};
  for (const Table table : {Table::state, Table::history, Table::receipts}) {
    const auto note = [&](ByteView key, Difference difference) {
      if (difference == Difference::changed && is_certificate_key(table, key)) return;
      if (difference == Difference::only_first && predates(*left->database, table, key, result.first)) return;
      if (difference == Difference::only_second && predates(*right->database, table, key, result.first)) return;
      result.keys.add(table, key, difference_words(difference, first, second));
    };
    compare_table(*left->database, *right->database, table, note, [&] { progress("Comparing the stores"); });
  }
  return result;
}

}  // namespace crosscheck::node
