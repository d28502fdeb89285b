#include "contracts/producers/epochs.h"

#include <algorithm>
#include <utility>

#include "contracts/producers/roster.h"

namespace crosscheck::contracts {
namespace {

void note_presence(const StateReader& state, v1::Epoch& epoch, const Address& builder, const v1::Certificate& commit) {
  if (epoch.unseen().empty()) return;
  auto& unseen = *epoch.mutable_unseen();
  const auto see = [&](ByteView key) {
    const auto place = std::ranges::lower_bound(unseen, key);
    if (place != unseen.end() && *place == key) unseen.erase(place);
  };
  // A commit holds the first quorum to arrive, so a distant producer may show only by building.
  see(builder.view());
  const v1::Producers signers = tables::last_producers.get(state);
  for (const v1::Precommit& precommit : commit.precommits()) {
    see(signers.producers().at(static_cast<int>(precommit.producer())).key());
  }
}

void copy_set(StateDraft& state, const Table<v1::Producers>& from, const Table<v1::Producers>& to) {
  Bytes set = state.get(from.key()).value();
  if (set != state.get(to.key())) to.put(state, std::move(set));
}

void drop_banned(StateDraft& state, v1::Epoch& epoch) {
  v1::Producers next = tables::next_producers.get(state);
  auto& members = *next.mutable_producers();
  for (const Bytes& key : epoch.banned()) {
    const auto member = std::ranges::find(members, key, &v1::Producer::key);
    if (member != members.end() && members.size() > 1) members.erase(member);
  }
  epoch.clear_banned();
  tables::next_producers.put(state, next);
}

void suspend_absent(Context& context, const v1::Epoch& epoch) {
  for (const Bytes& unseen : epoch.unseen()) {
    const Address key = Address::of(unseen);
    const v1::ProducerKey record = tables::producer_keys.get(context.state, key);
    if (record.status() == v1::PRODUCER_STATUS_LISTED &&
        Height{record.seen_height()} + context.parameters.absence_blocks() <= context.height) {
      unlist_producer(context.state, key, v1::PRODUCER_STATUS_SUSPENDED);
    }
  }
}

/// The roster is longer than the limit only after governance has lowered it.
v1::Producers largest_bonds(v1::Producers roster, uint32_t limit) {
  auto& members = *roster.mutable_producers();
  if (std::cmp_less_equal(members.size(), limit)) return roster;
  std::ranges::sort(members, [](const v1::Producer& one, const v1::Producer& other) {
    return one.power() != other.power() ? one.power() > other.power() : one.key() < other.key();
  });
  members.erase(members.begin() + static_cast<int>(limit), members.end());
  std::ranges::sort(members, {}, &v1::Producer::key);
  return roster;
}

/// With nobody on the roster, the set serves on.
void choose_producers(StateDraft& state, const v1::Parameters& parameters, Height height, v1::Epoch& epoch) {
  v1::Producers chosen = largest_bonds(tables::roster.get(state), parameters.max_producers());
  if (chosen.producers().empty()) chosen = tables::next_producers.get(state);
  const auto unseen = std::exchange(*epoch.mutable_unseen(), {});
  epoch.set_last_height(epoch.last_height() + parameters.epoch_blocks());
  for (const v1::Producer& producer : chosen.producers()) {
    const Address key = Address::of(producer.key());
    v1::ProducerKey record = tables::producer_keys.get(state, key);
    record.set_chosen_until(epoch.last_height());
    if (!std::ranges::binary_search(unseen, producer.key())) record.set_seen_height(height.value);
    tables::producer_keys.put(state, key, record);
    epoch.add_unseen(producer.key());
  }
  tables::next_producers.put(state, chosen);
}

}  // namespace

void begin_first_epoch(StateDraft& state, const v1::Parameters& parameters) {
  v1::Epoch epoch;
  choose_producers(state, parameters, Height{0}, epoch);
  tables::epoch.put(state, epoch);
  copy_set(state, tables::next_producers, tables::producers);
  copy_set(state, tables::next_producers, tables::last_producers);
}

void advance_producers(Context& context, const Address& builder, const v1::Certificate& parent_commit) {
  StateDraft& state = context.state;
  const Bytes before = state.get(tables::epoch.key()).value();
  v1::Epoch epoch = tables::epoch.decode(before);
  note_presence(state, epoch, builder, parent_commit);
  copy_set(state, tables::producers, tables::last_producers);
  copy_set(state, tables::next_producers, tables::producers);
  if (!epoch.banned().empty()) drop_banned(state, epoch);
  if (context.height + 1 == Height{epoch.last_height()}) {
    suspend_absent(context, epoch);
    choose_producers(state, context.parameters, context.height, epoch);
  }
  if (Bytes after = epoch.SerializeAsString(); after != before) tables::epoch.put(state, std::move(after));
}

}  // namespace crosscheck::contracts
