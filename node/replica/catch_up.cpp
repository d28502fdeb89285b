#include "node/replica/catch_up.h"

#include <algorithm>

#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

constexpr p2p::Time final_block_timeout{2000};
constexpr p2p::Time consensus_grace{100};
/// A busy node trails its fastest peer by a block or two without being behind in any sense that matters.
constexpr uint64_t tolerated_lag_blocks = 2;

}  // namespace

void CatchUp::peer_at(p2p::PeerId peer, Height height) {
  // A newcomer ranks below any peer that has answered promptly, so reconnecting gains a liar nothing.
  Peer& known = peers_.try_emplace(peer, Peer{height, final_block_timeout / 2}).first->second;
  known.height = std::max(known.height, height);
}

void CatchUp::peer_down(p2p::PeerId peer) {
  peers_.erase(peer);
  if (request_ && request_->peer == peer) request_.reset();
}

Verdict CatchUp::take(p2p::PeerId peer, v1::FinalBlock& answer, p2p::Time now) {
  const consensus::Tip& tip = chain_->tip();
  v1::Certificate& certificate = *answer.mutable_certificate();
  if (pending_ || certificate.height() != tip.next_height().value) return {};
  v1::Block block;
  if (!block.ParseFromString(answer.block())) return reject(Code::malformed, "it sent a malformed block");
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

  if (request_ && request_->peer == peer) peers_.at(peer).delay = now - request_->sent;
  request_.reset();
  return {};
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
  request_.reset();
  pending_.reset();
}

p2p::Time CatchUp::advance(p2p::Time now, bool nearly_there) {
  if (request_) {
    if (now < request_->sent + final_block_timeout) return request_->sent + final_block_timeout;
    peers_.at(request_->peer).delay += final_block_timeout;
    request_.reset();
  }
  const auto peer = best_peer();
  if (pending_ || !peer) return p2p::Time::max();
  behind_since_ = behind_since_.value_or(now);
  if (nearly_there && now < *behind_since_ + consensus_grace) return *behind_since_ + consensus_grace;

  v1::PeerMessage message;
  message.mutable_final_block_request()->set_height(chain_->tip().next_height().value);
  network_->send(*peer, p2p::Channel::consensus, share(message));
  request_ = Request{*peer, now};
  return now + final_block_timeout;
}

bool CatchUp::is_behind() const {
  return fetched_latest_ && std::ranges::any_of(peers_ | std::views::values, [this](const Peer& peer) {
           return peer.delay < final_block_timeout && peer.height > chain_->tip().next_height() + tolerated_lag_blocks;
         });
}

std::optional<p2p::PeerId> CatchUp::best_peer() const {
  std::optional<p2p::PeerId> best;
  p2p::Time least = p2p::Time::max();
  for (const auto& [id, peer] : peers_) {
    if (peer.height <= chain_->tip().next_height() || peer.delay >= least) continue;
    best = id;
    least = peer.delay;
  }
  return best;
}

}  // namespace crosscheck::node
