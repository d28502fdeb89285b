#include "contracts/views.h"

#include <algorithm>

#include "contracts/attester_pool.h"
#include "contracts/judge/traversal.h"
#include "contracts/news.h"
#include "contracts/vote_pages.h"

namespace crosscheck::contracts {
namespace {

template <class Response>
Response response_at(const StateReader& state) {
  Response response;
  response.set_height(height_of(state).value);
  return response;
}

Result<v1::Cycle> known_cycle(const StateReader& state, uint64_t number) {
  auto cycle = tables::cycles.find(state, number);
  if (!cycle) {
    return reject(Code::not_found, "there is no cycle {}: they run from 1 to {}", number,
                  tables::progress.get(state).voting_cycle());
  }
  return std::move(*cycle);
}

/// Cycles that are running or not yet cleared, oldest first.
std::vector<v1::Cycle> kept_cycles(const StateReader& state) {
  const v1::Progress progress = tables::progress.get(state);
  std::vector<v1::Cycle> cycles;
  for (const auto* numbers : {&progress.ended_cycles(), &progress.running_cycles()}) {
    for (const uint64_t number : *numbers) cycles.push_back(tables::cycles.get(state, number));
  }
  std::erase_if(cycles, [](const v1::Cycle& cycle) { return cycle.cleared(); });
  std::ranges::sort(cycles, {}, &v1::Cycle::number);
  return cycles;
}

template <class Record>
void list_records(const StateReader& state, const Table<Record, uint64_t, uint32_t>& table, uint64_t cycle,
                  LeafRange range, google::protobuf::RepeatedPtrField<Record>& page) {
  constexpr int most_records = 256;
  constexpr size_t most_bytes = size_t{512} * 1024;
  size_t bytes = 0;
  for (uint64_t index = range.first; index < range.last && page.size() < most_records && bytes < most_bytes; ++index) {
    bytes += (*page.Add() = table.get(state, cycle, index)).ByteSizeLong();
  }
}

}  // namespace

Height height_of(const StateReader& state) { return {tables::progress.get(state).height()}; }
v1::Chain chain_of(const StateReader& state) { return tables::chain.get(state); }
v1::Producers producers_of(const StateReader& state) { return tables::producers.get(state); }
std::optional<v1::Item> find_item(const StateReader& state, const ItemId& item) {
  return tables::items.find(state, item);
}

std::vector<scoring::MatrixRoot> wanted_matrices(const StateReader& state) {
  std::vector<scoring::MatrixRoot> roots;
  for (const v1::Cycle& cycle : kept_cycles(state)) {
    for (const uint32_t number : cycle.examined()) {
      if (has_ended(cycle) && (cycle.stage() != v1::STAGE_SETTLED || number != cycle.winning_bid())) continue;
      const v1::Bid bid = tables::bids.get(state, cycle.number(), number);
      for (const v1::Tree tree : {v1::TREE_U, v1::TREE_V}) {
        const scoring::MatrixRoot root = matrix_root(cycle, bid.solution(), tree);
        if (std::ranges::count(roots, root) == 0) roots.push_back(root);
      }
    }
  }
  return roots;
}

Result<v1::GetChainResponse> view(const StateReader& state, const v1::GetChainRequest& /*request*/) {
  auto response = response_at<v1::GetChainResponse>(state);
  const v1::Chain chain = chain_of(state);
  response.set_chain_id(chain.chain_id());
  *response.mutable_parameters() = chain.parameters();
  *response.mutable_supply() = tables::supply.get(state);
  response.set_voting_cycle(tables::progress.get(state).voting_cycle());
  for (v1::Cycle& cycle : kept_cycles(state)) {
    if (!has_ended(cycle) || owes_rewards(cycle)) *response.add_cycles() = std::move(cycle);
  }
  *response.mutable_producers() = producers_of(state).producers();
  *response.mutable_roster() = tables::roster.get(state).producers();
  response.set_epoch_end(tables::epoch.get(state).last_height());
  *response.mutable_governance() = tables::governance.get(state);
  return response;
}

Result<v1::GetAccountResponse> view(const StateReader& state, const v1::GetAccountRequest& request) {
  const auto address = Address::parse(request.address());
  if (!address) return reject(Code::malformed, "an address has 32 bytes");
  auto response = response_at<v1::GetAccountResponse>(state);
  const v1::Account& account = *response.mutable_account() = tables::accounts.get(state, *address);
  response.set_in_attester_pool(account.has_attester() && bond_in_pool(read_pool(state), *address).has_value());
  if (const auto key = Address::parse(account.producer_key())) {
    *response.mutable_producer_key() = tables::producer_keys.get(state, *key);
  }
  if (account.voter().cycle() == tables::progress.get(state).voting_cycle()) {
    response.set_votes_this_cycle(account.voter().votes() - account.voter().votes_before_cycle());
  }
  return response;
}

Result<v1::GetRelationResponse> view(const StateReader& state, const v1::GetRelationRequest& request) {
  const auto one = ItemId::parse(request.item_a());
  const auto other = ItemId::parse(request.item_b());
  if (!one || !other || one == other) return reject(Code::malformed, "a relation is between two different items");
  const auto tally = read_tally(state, *one, *other);
  CROSSCHECK_TRY(tally);
  auto response = response_at<v1::GetRelationResponse>(state);
  response.set_opposes((*tally)[0]);
  response.set_neutral((*tally)[1]);
  response.set_supports((*tally)[2]);
  return response;
}

Result<v1::GetParticipantResponse> view(const StateReader& state, const v1::GetParticipantRequest& request) {
  const auto address = Address::parse(request.address());
  if (!address) return reject(Code::malformed, "an address has 32 bytes");
  CROSSCHECK_TRY(known_cycle(state, request.cycle()));
  auto response = response_at<v1::GetParticipantResponse>(state);
  *response.mutable_participant() = tables::participants.get(state, request.cycle(), *address);
  if (response.participant().has_row()) {
    *response.mutable_row() = tables::rows.get(state, request.cycle(), response.participant().row());
  }
  return response;
}

Result<v1::GetCycleResponse> view(const StateReader& state, const v1::GetCycleRequest& request) {
  const auto cycle = known_cycle(state, request.cycle());
  CROSSCHECK_TRY(cycle);
  auto response = response_at<v1::GetCycleResponse>(state);
  *response.mutable_cycle() = *cycle;
  if (cycle->cleared()) return response;
  const uint64_t number = request.cycle();
  list_records(state, tables::bids, number, {request.first_bid(), cycle->bids()}, *response.mutable_bids());
  list_records(state, tables::draws, number, {request.first_draw(), cycle->draws()}, *response.mutable_draws());
  list_records(state, tables::disputes, number, {request.first_dispute(), cycle->disputes()},
               *response.mutable_disputes());
  list_records(state, tables::payments, number, {request.first_payment(), cycle->payments()},
               *response.mutable_payments());
  return response;
}

Result<v1::GetRowsResponse> view(const StateReader& state, const v1::GetRowsRequest& request) {
  const auto cycle = known_cycle(state, request.cycle());
  CROSSCHECK_TRY(cycle);
  if (cycle->cleared()) {
    return reject(Code::not_found, "cycle {} is over, and its matrix has been cleared from the state", request.cycle());
  }
  auto response = response_at<v1::GetRowsResponse>(state);
  constexpr size_t most_bytes = size_t{1} << 20U;
  size_t bytes = 0;
  for (uint32_t index = request.first_row(); index < cycle->rows() && bytes < most_bytes; ++index) {
    if (request.max_rows() != 0 && index - request.first_row() == request.max_rows()) break;
    const v1::Row& row = *response.add_rows() = tables::rows.get(state, request.cycle(), index);
    bytes += row.ByteSizeLong();
    if (!request.with_votes()) continue;
    const std::vector<scoring::Cell> cells = read_row(state, request.cycle(), Address::of(row.voter()));
    bytes += response.add_votes()->assign(view_of(std::span(cells))).size();
  }
  return response;
}

}  // namespace crosscheck::contracts
