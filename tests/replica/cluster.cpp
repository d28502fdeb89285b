#include "tests/replica/cluster.h"

#include <gtest/gtest.h>

#include <spdlog/spdlog.h>

namespace crosscheck::node {

void Cluster::Member::send(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message) {
  const auto link = links_.find(peer);
  if (link == links_.end()) return;
  Cluster& cluster = *cluster_;
  v1::PeerMessage parsed;
  ASSERT_TRUE(parsed.ParseFromString(*message));
  cluster.watch(parsed);
  if (cluster.filter && !cluster.filter(number_, link->second, parsed)) return;
  if (cluster.below(100) < cluster.loss_percent) return;

  // As on the real transport, a channel keeps its order and channels overtake each other.
  p2p::Time& arrival = cluster.last_arrival_[{peer, number_, channel}];
  arrival = std::max(arrival, cluster.now_ + p2p::Time{1 + cluster.below(10)});
  Member& to = cluster[link->second];
  cluster.schedule(to, arrival - cluster.now_,
                   [&to, peer, bytes = parsed.SerializeAsString()] { to.replica->receive(peer, bytes); });
}

void Cluster::Member::disconnect(p2p::PeerId peer, std::string reason) {
  cluster_->disconnections.push_back(std::move(reason));
  if (links_.contains(peer)) cluster_->unlink(*this, peer);
}

void Cluster::Member::check(std::vector<v1::Transaction> transactions, Origin /*origin*/, Done done) {
  transactions_checked += transactions.size();
  Checked checked;
  for (v1::Transaction& wire : transactions) checked.push_back(check_transaction(std::move(wire), test_chain_id));
  cluster_->schedule(*this, p2p::Time{cluster_->below(8)}, [done = std::move(done), checked] { done(checked); });
}

Cluster::Cluster(uint64_t seed, size_t members, std::function<bool(size_t, size_t)> linked)
    : random_(seed), linked_(std::move(linked)) {
  spdlog::set_level(spdlog::level::off);
  const v1::Genesis genesis = test_genesis(4);
  while (members_.size() < members) {
    members_.push_back(std::make_unique<Member>(*this, members_.size(), genesis));
    start(members_.size() - 1);
  }
}

void Cluster::start(size_t number) {
  Member& member = (*this)[number];
  if (number < 4) {
    member.signer.emplace(producer_key(number), std::string(test_chain_id), member.signing_record,
                          member.store.height());
  }
  const auto on_commit = [this](const SharedCommit& committed) {
    const uint64_t height = committed->block.height().value;
    if (height > chain_.size()) chain_.push_back(committed->hash);
    EXPECT_EQ(chain_.at(height - 1), committed->hash) << "a fork at height " << height;
  };
  member.replica = std::make_unique<Replica>(Environment{&member, &member.store, &member, &member, &member.log,
                                                         member.signer ? &*member.signer : nullptr, on_commit},
                                             test_genesis_ms, MempoolLimits{});
  member.due_ = now_;
  for (const auto& other : members_) {
    if (other.get() == &member || !other->replica || (linked_ && !linked_(number, other->number_))) continue;
    const p2p::PeerId link{next_link_++};
    member.links_[link] = other->number_;
    other->links_[link] = number;
    member.replica->peer_up(link);
    other->replica->peer_up(link);
    other->due_ = now_;
  }
}

void Cluster::crash(size_t number) {
  Member& member = (*this)[number];
  ++member.life_;
  member.replica.reset();
  while (!member.links_.empty()) unlink(member, member.links_.begin()->first);
}

void Cluster::unlink(Member& member, p2p::PeerId link) {
  Member& other = (*this)[member.links_.extract(link).mapped()];
  other.links_.erase(link);
  schedule(other, p2p::Time{5}, [&other, link] { other.replica->peer_down(link); });
}

bool Cluster::run_until(const std::function<bool()>& condition, p2p::Time limit) {
  const p2p::Time end = now_ + limit;
  while (!condition()) {
    p2p::Time next = events_.empty() ? end : std::min(end, events_.begin()->first);
    for (const auto& member : members_) {
      if (member->replica) next = std::min(next, member->due_);
    }
    now_ = std::max(now_, next);
    if (now_ >= end) return false;
    if (!events_.empty() && events_.begin()->first <= now_) events_.extract(events_.begin()).mapped()();
    for (const auto& member : members_) advance(*member);
  }
  return true;
}

void Cluster::advance(Member& member) {
  if (member.replica && member.due_ <= now_) member.due_ = member.replica->advance();
}

void Cluster::run_for(p2p::Time duration) {
  run_until([] { return false; }, duration);
}

bool Cluster::reach(uint64_t height) {
  return run_until([&] {
    return std::ranges::all_of(
        members_, [&](const auto& member) { return !member->replica || member->store.height().value >= height; });
  });
}

SubmitResult Cluster::submit(size_t number, const v1::Transaction& transaction) {
  std::vector<SubmitResult> results;
  (*this)[number].replica->submit({transaction}, [&](std::vector<SubmitResult> given) { results = std::move(given); });
  run_until([&] { return !results.empty(); });
  return results.at(0);
}

void Cluster::schedule(Member& member, p2p::Time delay, std::function<void()> action) {
  events_.emplace(now_ + delay, [this, &member, life = member.life_, action = std::move(action)] {
    if (member.life_ != life || !member.replica) return;
    action();
    member.due_ = now_;
  });
}

void Cluster::watch(const v1::PeerMessage& message) {
  for (const v1::SignedStatement& statement : message.update().statements()) {
    const auto position = std::tuple(statement.producer(), statement.height(), statement.round(), statement.step());
    EXPECT_EQ(signatures_.try_emplace(position, statement.signature()).first->second, statement.signature())
        << "signed twice: " << statement.ShortDebugString();
  }
}

}  // namespace crosscheck::node
