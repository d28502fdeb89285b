#include "tests/replica/cluster.h"

#include <spdlog/spdlog.h>

namespace crosscheck::node {
namespace {

/// Unwinds a replica from the middle of its work.
struct SuddenEnd {};

std::vector<Cluster::Role> four_producers_among(size_t members) {
  std::vector<Cluster::Role> roles(members);
  for (size_t number = 0; number < std::min<size_t>(members, 4); ++number) roles[number].key = number;
  return roles;
}

}  // namespace

Cluster::Member::Member(Cluster& cluster, size_t number, Role given_role, MemoryStore genesis_store)
    : role(given_role), store(std::move(genesis_store)), cluster_(&cluster), number_(number) {
  log.before_sync = signing_record.before_sync = [this] {
    if (syncs_before_crash && (*syncs_before_crash)-- == 0) throw SuddenEnd{};
  };
}

void Cluster::Member::send(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message) {
  Cluster& cluster = *cluster_;
  v1::PeerMessage& parsed = cluster.parsed_;
  if (!parsed.ParseFromString(*message)) throw Breach("a malformed message");
  for (const v1::SignedStatement& statement : parsed.update().statements()) cluster.referee_.sent(statement);
  const auto to = cluster.mesh.far_end(number_, peer);
  if (!to) return;
  if (cluster.filter) {
    if (!cluster.filter(number_, *to, parsed)) return;
    if (Bytes filtered = parsed.SerializeAsString(); filtered != *message) {
      message = std::make_shared<const Bytes>(std::move(filtered));
    }
  }
  cluster.mesh.send(number_, peer, channel, std::move(message));
}

void Cluster::Member::disconnect(p2p::PeerId peer, std::string reason) {
  cluster_->disconnections.push_back(std::move(reason));
  cluster_->mesh.cut(peer);
}

void Cluster::Member::check(std::vector<v1::Transaction> transactions, Origin /*origin*/, Done done) {
  transactions_checked += transactions.size();
  Checked checked;
  for (v1::Transaction& wire : transactions) checked.push_back(check_transaction(std::move(wire), test_chain_id));
  cluster_->timeline.after(p2p::Time{cluster_->below(8)}, [this, life = life_, done = std::move(done), checked] {
    if (life == life_ && cluster_->wake(number_) != nullptr) done(checked);
  });
}

Cluster::Cluster(uint64_t seed, const v1::Genesis& genesis, const std::vector<Role>& roles, Linked linked)
    : timeline(seed), linked_(std::move(linked)), genesis_store_(genesis) {
  spdlog::set_level(spdlog::level::off);
  for (const Role& role : roles) {
    if (role.key && std::ranges::count(roles, role.key, &Role::key) > 1) {
      referee_.excuse(producer_key(*role.key).address());
    }
    members_.push_back(std::make_unique<Member>(*this, size(), role, genesis_store_));
    start(size() - 1);
  }
}

Cluster::Cluster(uint64_t seed, size_t members, Linked linked)
    : Cluster(seed, test_genesis(4), four_producers_among(members), std::move(linked)) {}

void Cluster::start(size_t number) {
  Member& member = (*this)[number];
  if (const auto key = member.role.key) {
    member.signer.emplace(producer_key(*key), std::string(test_chain_id), member.signing_record, member.store.height());
  }
  const auto on_commit = [this, &member](const SharedCommit& committed) {
    referee_.committed(*committed, member.store);
    history_ =
        Hasher().add(history_).add(committed->hash).add_integer(member.number_).add_integer(now().count()).finish();
  };
  const auto on_drop = [&member](const std::vector<TransactionId>& ids) {
    member.dropped.insert(member.dropped.end(), ids.begin(), ids.end());
  };
  member.replica = std::make_unique<Replica>(Environment{&member, &member.store, &member, &member, &member.log,
                                                         member.signer ? &*member.signer : nullptr, on_commit, on_drop},
                                             test_genesis_ms, member.role.mempool);
  wake(number);
  for (size_t other = 0; other < size(); ++other) {
    if (other != number && members_[other]->replica && (!linked_ || linked_(number, other))) mesh.link(number, other);
  }
}

void Cluster::crash(size_t number) {
  Member& member = (*this)[number];
  ++member.life_;
  member.replica.reset();
  member.syncs_before_crash.reset();
  mesh.isolate(number);
}

void Cluster::cut_power(size_t number) {
  crash(number);
  const auto survives = [this] { return timeline.chance(50); };
  (*this)[number].log.lose_power(survives);
  (*this)[number].signing_record.lose_power(survives);
}

bool Cluster::run_until(const std::function<bool()>& condition, p2p::Time limit) {
  constexpr int most_steps_at_one_moment = 100'000;
  const p2p::Time end = now() + limit;
  for (int steps = 0; !condition();) {
    const p2p::Time before = now();
    if (before >= end) return false;
    p2p::Time next = end;
    for (const auto& member : members_) {
      if (member->replica) next = std::min(next, member->due_);
    }
    timeline.step(next);
    for (const auto& member : members_) advance(*member);
    steps = now() == before ? steps + 1 : 0;
    if (steps == most_steps_at_one_moment) throw Breach("a replica spins");
  }
  return true;
}

void Cluster::advance(Member& member) {
  try {
    if (member.replica && member.due_ <= now()) member.due_ = member.replica->advance();
  } catch (const SuddenEnd&) {
    crash(member.number_);
  }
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

void Cluster::peer_up(size_t node, p2p::PeerId peer) { wake(node)->peer_up(peer); }

void Cluster::peer_down(size_t node, p2p::PeerId peer) {
  if (Replica* replica = wake(node)) replica->peer_down(peer);
}

void Cluster::received(size_t node, p2p::PeerId peer, ByteView message) {
  if (Replica* replica = wake(node)) replica->receive(peer, message);
}

Replica* Cluster::wake(size_t number) {
  Member& member = (*this)[number];
  member.due_ = now();
  return member.replica.get();
}

}  // namespace crosscheck::node
