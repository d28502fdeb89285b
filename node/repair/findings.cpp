#include "node/repair/findings.h"

#include <map>

#include "contracts/tables.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

std::string state_table_name(ByteView key) {
  namespace tables = contracts::tables;
  static const std::map<char, std::string> names{{tables::chain.prefix, "chain"},
                                                 {tables::progress.prefix, "progress"},
                                                 {tables::supply.prefix, "supply"},
                                                 {tables::last_producers.prefix, "last_producers"},
                                                 {tables::producers.prefix, "producers"},
                                                 {tables::next_producers.prefix, "next_producers"},
                                                 {tables::roster.prefix, "roster"},
                                                 {tables::epoch.prefix, "epoch"},
                                                 {tables::governance.prefix, "governance"},
                                                 {tables::producer_keys.prefix, "producer_keys"},
                                                 {tables::beacon_links.prefix, "beacon_links"},
                                                 {tables::attester_pool.prefix, "attester_pool"},
                                                 {tables::accounts.prefix, "accounts"},
                                                 {tables::task_counts.prefix, "task_counts"},
                                                 {tables::tasks.prefix, "tasks"},
                                                 {tables::items.prefix, "items"},
                                                 {tables::relations.prefix, "relations"},
                                                 {tables::relation_count.prefix, "relation_count"},
                                                 {tables::tallies.prefix, "tallies"},
                                                 {tables::standing_votes.prefix, "standing_votes"},
                                                 {tables::cycles.prefix, "cycles"},
                                                 {tables::participants.prefix, "participants"},
                                                 {tables::participant_addresses.prefix, "participant_addresses"},
                                                 {tables::row_pages.prefix, "row_pages"},
                                                 {tables::rows.prefix, "rows"},
                                                 {tables::fixed_pools.prefix, "fixed_pools"},
                                                 {tables::bids.prefix, "bids"},
                                                 {tables::ranking.prefix, "ranking"},
                                                 {tables::draws.prefix, "draws"},
                                                 {tables::disputes.prefix, "disputes"},
                                                 {tables::made.prefix, "made"},
                                                 {tables::payments.prefix, "payments"}};
  const auto found = key.empty() ? names.end() : names.find(key.front());
  return found == names.end() ? "state" : "state/" + found->second;
}

Finding place_in_history(ByteView key) {
  static const std::map<BlockPart, std::string> names{{BlockPart::body, "block"},
                                                      {BlockPart::certificate, "certificate"},
                                                      {BlockPart::events, "events"},
                                                      {BlockPart::transaction_ids, "transaction_ids"},
                                                      {BlockPart::summary, "summary"}};
  const auto found = key.size() == sizeof(Height) + 1 ? names.find(static_cast<BlockPart>(key.back())) : names.end();
  if (found == names.end()) return {"history", to_hex(key)};
  return {"history/" + found->second, std::to_string(height_in_history_key(key).value)};
}

Finding place_in_store(Table table, ByteView key) {
  switch (table) {
    case Table::history:
      return place_in_history(key);
    case Table::state:
      return {state_table_name(key), to_hex(key)};
    case Table::tree:
      return {"tree", to_hex(key)};
    case Table::receipts:
      return {"receipts", to_hex(key)};
    case Table::blobs:
      break;
  }
  return {"blobs", to_hex(key)};
}

}  // namespace

void Findings::add(Table table, ByteView key, std::string_view problem) {
  if (++count <= max_listed) listed.emplace_back(place_in_store(table, key)).problem = problem;
}

}  // namespace crosscheck::node
