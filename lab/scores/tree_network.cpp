#include "lab/scores/tree_network.h"

#include <oneapi/tbb/parallel_for.h>

namespace crosscheck::lab {

TreeNetwork::Peer::Peer(size_t number)
    : notary(number), contact{notary.account().value().bytes}, host(notary, schedule, sha256(contact.view())) {}

TreeNetwork::TreeNetwork(size_t peers, size_t list_copies, uint64_t seed) : list_copies_(list_copies), seed_(seed) {
  for (size_t number = 0; number < peers; ++number) numbers_[peers_.emplace_back(number).contact] = number;
}

void TreeNetwork::begin_epoch() {
  const uint64_t number = epoch_ ? epoch_->number + 1 : 0;
  roll_.begin(number, [](const Address&) { return true; });
  for (Peer& peer : peers_) {
    if (peer.is_online) roll_.hear(credibility::offer_to_host(number, peer.contact, peer.notary));
  }
  const Hash beacon = Hasher().add_integer(seed_).add_integer(number).finish();
  epoch_ =
      std::make_shared<const credibility::Epoch>(number, credibility::Directory(roll_.hosts(), beacon, list_copies_),
                                                 [](const Address&) { return credibility::million; });
  for (Peer& peer : peers_) {
    if (peer.is_online) peer.host.begin(epoch_);
  }
  step_ = schedule.roll_call_steps();
}

uint32_t TreeNetwork::run_to(uint32_t step) {
  uint32_t rounds = 0;
  for (; step_ < step; ++step_) rounds += run_step(carrier) ? 1 : 0;
  return rounds;
}

void TreeNetwork::work(size_t number) {
  Peer& peer = peers_[number];
  // A letter in an inbox names its sender.
  for (const auto& [from, bytes] : std::exchange(peer.inbox, {})) {
    v1::ScoreBatch batch;
    invariant(batch.ParseFromString(bytes), "a host writes well-formed letters");
    if (peer.on_receive) peer.on_receive(from, batch);
    peer.host.hear(from, std::move(batch));
  }
  peer.host.advance(step_);
  std::ranges::move(peer.host.take_letters(), std::back_inserter(peer.sent));
  if (!peer.on_send) return;
  for (auto& [to, bytes] : peer.sent) {
    v1::ScoreBatch batch;
    invariant(batch.ParseFromString(bytes), "a host writes well-formed letters");
    peer.on_send(to, batch);
    bytes = batch.SerializeAsString();
  }
}

bool TreeNetwork::run_step(const Carrier& carries) {
  tbb::parallel_for(size_t{0}, peers_.size(), [this](size_t number) {
    if (peers_[number].is_online) work(number);
  });
  bool has_traffic = false;
  for (size_t from = 0; from < peers_.size(); ++from) {
    Peer& sender = peers_[from];
    for (credibility::Letter& letter : std::exchange(sender.sent, {})) {
      const size_t to = numbers_.at(letter.to);
      has_traffic = has_traffic || to != from;
      if (carries(from, to) && peers_[to].is_online)
        peers_[to].inbox.push_back({sender.contact, std::move(letter.batch)});
    }
    for (const v1::ScoreDisclosure& lie : sender.host.take_lies()) {
      if (sender.accuses) roll_.hear(lie);
    }
  }
  return has_traffic;
}

std::vector<Result<credibility::Credibility>> TreeNetwork::look_up(std::span<const ItemId> items) {
  credibility::LookUps& reader = peers_.front().host.look_ups();
  std::vector<Result<credibility::Credibility>> found(items.size());
  for (size_t index = 0; index < items.size(); ++index) {
    reader.find_credibility(items[index], {}, [&found, index](auto result) { found[index] = std::move(result); });
    if ((index + 1) % credibility::LookUps::max_open != 0 && index + 1 < items.size()) continue;
    // The query goes out, is answered, and the answer is read.
    for (int step = 0; step < 3; ++step) run_step([](size_t, size_t) { return true; });
    reader.expire({});
  }
  return found;
}

}  // namespace crosscheck::lab
