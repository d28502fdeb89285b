#include "node/replica/replica.h"

#include <spdlog/spdlog.h>

#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

/// A producer that signed nothing for this many blocks is given less time to propose.
constexpr uint64_t silent_after_blocks = 8;
/// A dishonest producer can sign any number of statements that count for nothing, and each takes a while to check.
constexpr size_t wasted_check_cost_bytes = size_t{64} * 1024;
/// For each peer, and more than an honest one asks for at once.
constexpr size_t max_tracked_blocks = 128;

}  // namespace

Replica::Replica(Environment environment, int64_t genesis_time_ms, MempoolLimits limits)
    : environment_(std::move(environment)),
      chain_(*environment_.store, genesis_time_ms),
      mempool_(limits),
      intake_(chain_, mempool_, *environment_.signatures, *this),
      gossip_(*environment_.clock, *environment_.network, mempool_, intake_),
      relay_(*environment_.network),
      catch_up_(*environment_.network, chain_, mempool_, intake_),
      log_(*environment_.log) {
  start_height(log_.recover(chain_.tip().next_height()));
}

void Replica::peer_up(p2p::PeerId peer) {
  relay_.peer_up(peer);
  gossip_.peer_up(peer, chain_.tip().next_height());
  if (environment_.store->first_height() > Height{1}) send_held_heights(peer);
}

void Replica::peer_down(p2p::PeerId peer) {
  relay_.peer_down(peer);
  allowances_.erase(peer);
  unsent_blocks_.erase(peer);
  gossip_.peer_down(peer);
  catch_up_.peer_down(peer);
  driver_->fetcher().peer_down(peer);
}

void Replica::receive(p2p::PeerId peer, ByteView bytes) {
  if (!relay_.knows(peer)) return;
  v1::PeerMessage message;
  Verdict verdict = parse_from_peer(bytes, message);
  if (verdict) verdict = dispatch(peer, message);
  if (verdict) return;
  peer_down(peer);
  environment_.network->disconnect(peer, verdict.error().detail);
}

void Replica::submit(std::vector<v1::Transaction> transactions, Submitter::Done done) {
  intake_.from_client(std::move(transactions), std::move(done));
}

p2p::Time Replica::advance() {
  const Clock& clock = *environment_.clock;
  if (clock.steady() >= next_resend_) {
    relay_.start_over(false);
    next_resend_ = clock.steady() + resend_interval();
  }
  if (chain_.halt()) {
    // Peers that lack the last blocks still learn this node's height, and fetch them.
    relay_.flush(chain_.tip().next_height(), {}, {});
    return next_resend_;
  }
  const p2p::Time gossip_due = gossip_.advance(clock.steady(), chain_.tip().next_height());
  const p2p::Time driver_due = driver_->advance();
  report_drops();
  if (commit_if_final()) return clock.steady();
  const p2p::Time catch_up_due = catch_up_.advance(clock.steady(), driver_->has_block());
  report_changes();
  return std::min({gossip_due, driver_due, catch_up_due, next_resend_});
}

NodeStatus Replica::status() const {
  return {catch_up_.is_behind(), static_cast<uint32_t>(relay_.peers()), static_cast<uint32_t>(mempool_.size())};
}

void Replica::checked(const Hash& leaf, const SharedTransaction& transaction) {
  driver_->fetcher().offer(leaf, transaction);
  catch_up_.offer(leaf, transaction);
}

void Replica::admitted(const TransactionId& id, std::optional<p2p::PeerId> source) { gossip_.announce(id, source); }

Verdict Replica::dispatch(p2p::PeerId peer, v1::PeerMessage& message) {
  switch (message.kind_case()) {
    case v1::PeerMessage::kUpdate:
      return take_update(peer, message.update());
    case v1::PeerMessage::kOutlineRequest:
      serve_outline(peer, message.outline_request());
      return {};
    case v1::PeerMessage::kOutline:
      return driver_->fetcher().take(peer, message.outline());
    case v1::PeerMessage::kBodiesRequest:
      return serve_bodies(peer, message.bodies_request());
    case v1::PeerMessage::kBodies:
      driver_->fetcher().take(peer, *message.mutable_bodies());
      return {};
    case v1::PeerMessage::kFinalBlockRequest:
      serve_final_block(peer, {message.final_block_request().height()});
      return {};
    case v1::PeerMessage::kFinalBlock:
      return catch_up_.take(peer, *message.mutable_final_block(), environment_.clock->steady());
    case v1::PeerMessage::kAnnouncement:
      return gossip_.take(peer, message.announcement());
    case v1::PeerMessage::kGossipRequest:
      return gossip_.take(peer, message.gossip_request());
    case v1::PeerMessage::kGossipAnswer:
      return gossip_.take(peer, *message.mutable_gossip_answer());
    case v1::PeerMessage::kHeldHeights:
      catch_up_.peer_starts_at(peer, {message.held_heights().first()}, environment_.clock->steady());
      return {};
    case v1::PeerMessage::KIND_NOT_SET:
      break;
  }
  return reject(Code::malformed, "it sent a message of no known kind");
}

Verdict Replica::take_update(p2p::PeerId peer, const v1::ConsensusUpdate& update) {
  if (std::cmp_greater(update.statements_size(), Relay::max_statements_per_update)) {
    return reject(Code::oversized, "it sent too many statements at once");
  }
  const auto blocks = unpack<Hash>(update.held_blocks(), Relay::max_blocks_per_update);
  CROSSCHECK_TRY(blocks);
  relay_.peer_at(peer, {update.height()});
  catch_up_.peer_at(peer, {update.height()});
  for (const v1::SignedStatement& wire : update.statements()) {
    const auto message = consensus::Signed::decode(wire);
    CROSSCHECK_TRY(message);
    if (message->statement.height != chain_.tip().next_height() || !has_allowance(peer)) continue;
    CROSSCHECK_TRY(driver_->hear(peer, *message));
    if (!driver_->tally().holds(*message))
      allowances_[peer].spend(wasted_check_cost_bytes, environment_.clock->steady());
  }
  for (const Hash& block : *blocks) driver_->fetcher().held_by(peer, block);
  return {};
}

Verdict Replica::serve_bodies(p2p::PeerId peer, const v1::BodiesRequest& request) {
  const Block* block = find_block(request.block_hash());
  if (block == nullptr || !has_allowance(peer)) return {};
  const auto message = bodies_message(*block, request);
  CROSSCHECK_TRY(message);
  answer(peer, *message);
  return {};
}

void Replica::serve_outline(p2p::PeerId peer, const v1::OutlineRequest& request) {
  const Block* block = find_block(request.block_hash());
  if (block != nullptr && has_allowance(peer)) answer(peer, outline_message(*block));
}

void Replica::serve_final_block(p2p::PeerId peer, Height height) {
  if (!has_allowance(peer)) return;
  if (height < environment_.store->first_height()) return send_held_heights(peer);
  // A peer on a slow link asks again before the answer is through. Copies would queue up ahead of its next block.
  auto& unsent = unsent_blocks_[peer];
  std::erase_if(unsent, [](const auto& entry) { return entry.second.expired(); });
  if (unsent.contains(height)) return;
  auto block = environment_.store->encoded_block(height);
  auto certificate = environment_.store->certificate(height);
  if (!block || !certificate) return;
  v1::PeerMessage message;
  message.mutable_final_block()->set_block(std::move(*block));
  *message.mutable_final_block()->mutable_certificate() = std::move(*certificate);
  const p2p::SharedBytes bytes = answer(peer, message);
  if (unsent.size() < max_tracked_blocks) unsent.emplace(height, bytes);
}

void Replica::send_held_heights(p2p::PeerId peer) {
  v1::PeerMessage message;
  message.mutable_held_heights()->set_first(environment_.store->first_height().value);
  answer(peer, message);
}

bool Replica::has_allowance(p2p::PeerId peer) { return allowances_[peer].remains(environment_.clock->steady()); }

p2p::SharedBytes Replica::answer(p2p::PeerId peer, const v1::PeerMessage& message) {
  p2p::SharedBytes bytes = share(message);
  allowances_[peer].spend(bytes->size(), environment_.clock->steady());
  environment_.network->send(peer, p2p::Channel::blocks, bytes);
  return bytes;
}

const Block* Replica::find_block(ByteView hash) {
  if (latest_ && latest_->hash.view() == hash) return &latest_->block;
  const auto parsed = Hash::parse(hash);
  const Candidate* candidate = parsed ? driver_->find(*parsed) : nullptr;
  return candidate == nullptr ? nullptr : &candidate->block;
}

bool Replica::commit_if_final() {
  if (const auto& decision = driver_->decision()) {
    commit(std::move(*driver_->find(Hash::of(decision->block_hash()))), *decision, false);
    return true;
  }
  auto fetched = catch_up_.take_complete();
  if (!fetched) return false;
  Candidate* known = driver_->find(Hash::of(fetched->certificate.block_hash()));
  auto candidate = known != nullptr ? Result<Candidate>(std::move(*known)) : chain_.execute(std::move(fetched->block));
  if (!candidate) {
    throw std::runtime_error(
        fmt::format("block {} is final, yet invalid here: {}. Check that this node has the chain's genesis and version",
                    fetched->certificate.height(), candidate.error().detail));
  }
  commit(std::move(*candidate), std::move(fetched->certificate), true);
  return true;
}

void Replica::commit(Candidate candidate, v1::Certificate certificate, bool fetched) {
  note_signers(certificate);
  latest_ = chain_.commit(std::move(candidate), std::move(certificate));
  mempool_.committed(latest_->block, chain_.admission());
  intake_.renew_evidence();
  catch_up_.committed(fetched, environment_.clock->steady());
  start_height(consensus::Sightings{});
  spdlog::debug("committed block {}: round {}, {} transactions{}", chain_.tip().height.value,
                latest_->certificate.round(), latest_->block.transactions.size(), fetched ? ", fetched" : "");
  if (environment_.on_commit) environment_.on_commit(latest_);
}

void Replica::note_signers(const v1::Certificate& certificate) {
  const consensus::Tip& tip = chain_.tip();
  for (const consensus::Signed& message : driver_->tally().statements()) {
    last_heard_[tip.producers.key(message.producer)] = tip.next_height();
  }
  consensus::Signer* signer = environment_.signer;
  for (const auto& precommit : consensus::precommits_of(certificate).value_or(std::vector<consensus::Signed>{})) {
    const Address& key = tip.producers.key(precommit.producer);
    last_heard_[key] = tip.next_height();
    if (signer != nullptr && key == signer->key().address()) signer->witness(precommit.statement);
  }
}

void Replica::start_height(Result<consensus::Sightings> recovered) {
  const consensus::Tip& tip = chain_.tip();
  const p2p::Time now = environment_.clock->steady();
  const p2p::Time interval{tip.block_interval_ms};
  p2p::Time wait{std::max<int64_t>(tip.earliest_next_time_ms() - environment_.clock->wall_ms(), 0)};
  // Past genesis, a longer wait could only mean that this machine's clock is slow.
  if (tip.height != Height{0}) wait = std::min(wait, interval);
  // A block built for a height that others have passed would be wasted.
  if (catch_up_.is_behind()) wait = resend_interval();

  HeightDriver::Start start{.due = now + wait, .recovered = std::move(recovered)};
  for (consensus::ProducerIndex producer = 0; producer < tip.producers.size(); ++producer) {
    const Height heard = last_heard_.try_emplace(tip.producers.key(producer), tip.height).first->second;
    start.silent.push_back(heard + silent_after_blocks <= tip.height);
  }
  if (const auto& halt = chain_.halt()) spdlog::critical("{}", halt->detail);
  relay_.start_over(true);
  next_resend_ = now + resend_interval();
  driver_ = std::make_unique<HeightDriver>(
      HeightDriver::Parts{&environment_, &chain_, &mempool_, &intake_, &relay_, &log_}, std::move(start));
}

p2p::Time Replica::resend_interval() const { return p2p::Time{chain_.tip().block_interval_ms} + p2p::Time{400}; }

void Replica::report_drops() {
  std::vector<TransactionId> ids = mempool_.take_dropped();
  std::erase_if(ids, [this](const TransactionId& id) { return intake_.holds(id); });
  if (!ids.empty() && environment_.on_drop) environment_.on_drop(ids);
}

void Replica::report_changes() {
  const consensus::Signer* signer = environment_.signer;
  if (const auto halt = signer != nullptr && !reported_halt_ ? signer->halted() : std::nullopt) {
    reported_halt_ = true;
    spdlog::error("{}", halt->detail);
  }
  if (const bool producing = signer != nullptr && chain_.tip().producers.find(signer->key().address());
      producing != std::exchange(reported_producing_, producing)) {
    spdlog::info("this node is {} from height {}", producing ? "a producer" : "no longer a producer",
                 chain_.tip().next_height().value);
  }
  if (const bool behind = catch_up_.is_behind(); behind != std::exchange(reported_behind_, behind)) {
    spdlog::info("{} at height {}", behind ? "catching up" : "caught up", chain_.tip().height.value);
  }
}

}  // namespace crosscheck::node
