#include "node/replica/catch_up.h"

#include <algorithm>

#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

constexpr p2p::Time final_block_timeout{2000};
constexpr p2p::Time consensus_grace{100};
/// A busy node trails its fastest peer by a block or two without being behind in any sense that matters.
constexpr uint64_t tolerated_lag_blocks = 2;
constexpr uint64_t max_window_blocks = 32;
/// What a peer queues on the blocks channel before it drops any.
constexpr size_t max_early_bytes = 2 * p2p::max_message_bytes(p2p::Channel::blocks);

}  // namespace

void CatchUp::peer_at(p2p::PeerId peer, Height height) {
  Peer& known = peers_.try_emplace(peer, Peer{height, ++turns_}).first->second;
  known.height = std::max(known.height, height);
}

void CatchUp::peer_down(p2p::PeerId peer) {
  peers_.erase(peer);
  if (request_ && request_->peer == peer) request_.reset();
}

Verdict CatchUp::take(p2p::PeerId peer, v1::FinalBlock& answer, p2p::Time now) {
  const Height height{answer.certificate().height()};
  const Height next = chain_->tip().next_height();
  const bool asked = request_ && request_->peer == peer && height <= request_->last_asked;
  if (asked && height > next) keep_early(answer);
  if (pending_ || height != next) return {};
  CROSSCHECK_TRY(assemble(peer, answer));
  if (asked) judge(peers_.at(peer), now - request_->since.value_or(now));
  return {};
}

Verdict CatchUp::assemble(p2p::PeerId peer, v1::FinalBlock& answer) {
  const consensus::Tip& tip = chain_->tip();
  v1::Certificate& certificate = *answer.mutable_certificate();
  v1::Block block;
  CROSSCHECK_TRY(parse_from_peer(answer.block(), block));
  CROSSCHECK_TRY(consensus::verify_certificate(tip.chain_id, tip.producers, tip.next_height(),
                                               header_hash(block.header()), certificate));
  certificate.DiscardUnknownFields();

  v1::BlockOutline outline;
  outline.mutable_header()->Swap(block.mutable_header());
  outline.mutable_parent_commit()->Swap(block.mutable_parent_commit());
  std::vector<Intake::Arrival> arrivals;
  for (v1::Transaction& wire : *block.mutable_transactions()) {
    if (wire.signature().size() != Signature::size) return reject(Code::malformed, "it sent a malformed signature");
    const Intake::Arrival& arrival = arrivals.emplace_back(std::move(wire));
    outline.mutable_leaves()->append(arrival.id.view()).append(arrival.wire.signature());
  }
  auto assembly = Assembly::start(outline, *mempool_);
  CROSSCHECK_TRY(assembly);
  std::erase_if(arrivals, [&](const Intake::Arrival& arrival) { return !assembly->lacks(arrival.leaf); });
  pending_ = Pending{std::move(*assembly), std::move(certificate)};
  if (!arrivals.empty()) intake_->from_peer(peer, std::move(arrivals), Origin::final_block);
  return {};
}

void CatchUp::keep_early(v1::FinalBlock& answer) {
  const size_t size_bytes = answer.ByteSizeLong();
  const Height height{answer.certificate().height()};
  if (request_->early_bytes + size_bytes > max_early_bytes) return;
  if (request_->early.try_emplace(height, std::move(answer)).second) request_->early_bytes += size_bytes;
}

bool CatchUp::take_early(p2p::Time now) {
  if (!request_ || request_->early.empty() || request_->early.begin()->first > chain_->tip().next_height())
    return false;
  v1::FinalBlock answer = std::move(request_->early.extract(request_->early.begin()).mapped());
  request_->early_bytes -= answer.ByteSizeLong();
  const p2p::PeerId peer = request_->peer;
  if (const Verdict verdict = take(peer, answer, now); !verdict) {
    peer_down(peer);
    network_->disconnect(peer, verdict.error().detail);
  }
  return true;
}

void CatchUp::judge(Peer& peer, p2p::Time delay) {
  const uint64_t widest =
      std::clamp<uint64_t>(max_early_bytes / 2 / chain_->parameters().max_block_bytes(), 1, max_window_blocks);
  const bool prompt = delay < final_block_timeout / 2;
  peer = {.height = peer.height,
          .turn = ++turns_,
          .delay = prompt ? std::optional(delay) : std::nullopt,
          .timed_out = delay >= final_block_timeout,
          .window = prompt ? std::min(2 * peer.window, widest) : 1};
}

void CatchUp::offer(const Hash& leaf, const SharedTransaction& transaction) {
  if (pending_) pending_->assembly.offer(leaf, transaction);
}

std::optional<CatchUp::Final> CatchUp::take_complete() {
  if (!pending_) return std::nullopt;
  const auto& missing = pending_->assembly.missing();
  if (missing.empty()) return Final{pending_->assembly.finish(), std::move(pending_->certificate)};
  if (!intake_->is_checking(missing.begin()->first)) {
    throw std::runtime_error(fmt::format("block {} is final, yet this node refuses a transaction in it: upgrade it",
                                         pending_->certificate.height()));
  }
  return std::nullopt;
}

void CatchUp::committed(bool fetched) {
  fetched_latest_ = fetched;
  behind_since_.reset();
  pending_.reset();
  if (request_ && request_->last_asked <= chain_->tip().height) request_.reset();
  if (request_) request_->since.reset();
}

p2p::Time CatchUp::advance(p2p::Time now, bool nearly_there) {
  if (take_early(now)) return now;
  if (request_ && !pending_ && now >= request_->since.value_or(now) + final_block_timeout) {
    judge(peers_.at(request_->peer), final_block_timeout);
    request_.reset();
  }
  const auto peer = best_peer();
  // A liar is ahead of everyone, and so is asked first at each height. That must not keep a sound peer waiting.
  if (request_ && peer && peers_.at(request_->peer).timed_out && !peers_.at(*peer).timed_out) request_.reset();
  if (!request_) {
    if (pending_ || !peer) return p2p::Time::max();
    behind_since_ = behind_since_.value_or(now);
    if (nearly_there && now < *behind_since_ + consensus_grace) return *behind_since_ + consensus_grace;
    request_ = Request{*peer, chain_->tip().height};
  }
  fill_window();
  request_->since = request_->since.value_or(now);
  return pending_ ? p2p::Time::max() : *request_->since + final_block_timeout;
}

void CatchUp::fill_window() {
  const Peer& peer = peers_.at(request_->peer);
  Height& asked = request_->last_asked;
  while (asked < chain_->tip().height + peer.window && asked + 1 < peer.height) {
    asked = asked + 1;
    v1::PeerMessage message;
    message.mutable_final_block_request()->set_height(asked.value);
    network_->send(request_->peer, p2p::Channel::consensus, share(message));
  }
}

bool CatchUp::is_behind() const {
  return fetched_latest_ && std::ranges::any_of(peers_ | std::views::values, [this](const Peer& peer) {
           return !peer.timed_out && peer.height > chain_->tip().next_height() + tolerated_lag_blocks;
         });
}

std::optional<p2p::PeerId> CatchUp::best_peer() const {
  std::optional<p2p::PeerId> best;
  std::pair least{p2p::Time::max(), UINT64_MAX};
  for (const auto& [id, peer] : peers_) {
    const std::pair rank{peer.delay.value_or(p2p::Time::max()), peer.turn};
    if (peer.height <= chain_->tip().next_height() || rank >= least) continue;
    best = id;
    least = rank;
  }
  return best;
}

}  // namespace crosscheck::node
