#include "node/scores/epoch_state.h"

#include <algorithm>

#include "contracts/accounts.h"
#include "contracts/tables.h"

namespace crosscheck::node {
namespace {

bool has_deposit(const v1::Account& account) {
  return std::ranges::any_of(contracts::roles,
                             [&](v1::Role role) { return contracts::deposit_of(account, role).amount() > 0; });
}

}  // namespace

void EpochState::release_snapshot() {
  namespace tables = contracts::tables;
  constexpr size_t page_entries = 4096;
  if (!snapshot_) return;
  for (const Bytes& key : {tables::chain.key(), tables::progress.key()}) copy_.apply({{key, snapshot_->get(key)}});
  for (const char prefix : {tables::producer_keys.prefix, tables::accounts.prefix}) {
    for (auto page = snapshot_->scan(Bytes{prefix}, "", page_entries); !page.empty();
         page = snapshot_->scan(Bytes{prefix}, page.back().first, page_entries)) {
      for (const auto& [key, record] : page) {
        if (prefix == tables::accounts.prefix && !has_deposit(tables::accounts.decode(record))) continue;
        copy_.apply({{prefix + key, record}});
      }
    }
  }
  snapshot_.reset();
}

}  // namespace crosscheck::node
