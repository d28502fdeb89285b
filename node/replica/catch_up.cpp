#include "node/replica/catch_up.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

constexpr p2p::Time consensus_grace{100};
constexpr p2p::Time gap_report_interval{60'000};
/// A busy node trails its fastest peer by a block or two without being behind in any sense that matters.
constexpr uint64_t tolerated_lag_blocks = 2;
constexpr uint64_t max_blocks_ahead = 256;
/// What a peer queues on the blocks channel before it drops any. Requests aim at half of it.
constexpr size_t max_early_bytes = 2 * p2p::max_message_bytes(p2p::Channel::blocks);

}  // namespace

void CatchUp::peer_starts_at(p2p::PeerId peer, Height first, p2p::Time now) {
  sources_.peer_starts_at(peer, first);
  const size_t disowned = std::erase_if(slots_, [&](const auto& entry) {
    return entry.first < first && entry.second.peer == peer && !entry.second.delay;
  });
  // Otherwise a peer could take each block in turn, sit on it and then disown it.
  if (disowned > 0) sources_.timed_out(peer, now);
}

void CatchUp::peer_down(p2p::PeerId peer) {
  sources_.peer_down(peer);
  release(peer);
}

void CatchUp::release(p2p::PeerId peer) {
  std::erase_if(slots_, [&](const auto& entry) { return entry.second.peer == peer && !entry.second.assembly; });
}

Verdict CatchUp::take(p2p::PeerId peer, v1::FinalBlock& answer, p2p::Time now) {
  const Height height{answer.certificate().height()};
  const auto found = slots_.find(height);
  const bool asked = found != slots_.end() && found->second.peer == peer && !found->second.delay;
  const bool is_next = height == chain_->tip().next_height();
  // The chain waits for the next block, so that is welcome from a peer that was given up on too.
  if (is_next ? found != slots_.end() && found->second.assembly : !asked) return {};

  const p2p::Time delay = asked ? now - found->second.asked : BlockSources::timeout;
  Slot slot{.peer = peer, .delay = delay, .size_bytes = answer.ByteSizeLong()};
  slot.certificate.Swap(answer.mutable_certificate());
  CROSSCHECK_TRY(parse_from_peer(answer.block(), slot.uncertified));
  if (!is_next && !has_room_for(slot)) return {};
  CROSSCHECK_TRY(certify(height, slot));
  slots_.insert_or_assign(height, std::move(slot));
  return {};
}

// Anyone can make up a block that cannot be certified yet, so those must not crowd out the rest.
bool CatchUp::has_room_for(const Slot& answered) const {
  const bool is_certifiable = answered.uncertified.header().producers_hash() == chain_->tip().producers.hash().view();
  size_t early_bytes = answered.size_bytes;
  for (const auto& [height, slot] : slots_) {
    if (slot.assembly.has_value() == is_certifiable) early_bytes += slot.size_bytes;
  }
  return early_bytes <= max_early_bytes;
}

Verdict CatchUp::certify(Height height, Slot& slot) {
  const consensus::Tip& tip = chain_->tip();
  const Hash producers_hash = tip.producers.hash();
  if (height != tip.next_height() && slot.uncertified.header().producers_hash() != producers_hash.view()) return {};
  v1::Block block = std::exchange(slot.uncertified, {});
  CROSSCHECK_TRY(consensus::verify_certificate(tip.chain_id, tip.producers, height, header_hash(block.header()),
                                               slot.certificate));
  slot.certificate.DiscardUnknownFields();

  v1::BlockOutline outline;
  outline.mutable_header()->Swap(block.mutable_header());
  outline.mutable_parent_commit()->Swap(block.mutable_parent_commit());
  std::vector<Intake::Arrival> arrivals;
  size_t kept_bytes = slot.certificate.ByteSizeLong();
  for (v1::Transaction& wire : *block.mutable_transactions()) {
    if (wire.signature().size() != Signature::size) return reject(Code::malformed, "it sent a malformed signature");
    const Intake::Arrival& arrival = arrivals.emplace_back(std::move(wire));
    outline.mutable_leaves()->append(arrival.id.view()).append(arrival.wire.signature());
    kept_bytes += arrival.wire.body().size() + Signature::size;
  }
  auto assembly = Assembly::start(outline, *mempool_);
  CROSSCHECK_TRY(assembly);
  std::erase_if(arrivals, [&](const Intake::Arrival& arrival) { return !assembly->lacks(arrival.leaf); });
  slot.assembly = std::move(*assembly);
  slot.producers_hash = producers_hash;
  // A peer may have padded its answer, to take up the room or to narrow the requests.
  slot.size_bytes = kept_bytes;
  recent_block_bytes_ = std::max(slot.size_bytes, recent_block_bytes_ - recent_block_bytes_ / 8);
  if (*slot.delay < BlockSources::timeout) sources_.answered(slot.peer, *slot.delay);
  if (!arrivals.empty()) intake_->from_peer(slot.peer, std::move(arrivals), Origin::final_block);
  return {};
}

void CatchUp::certify_waiting() {
  const consensus::Tip& tip = chain_->tip();
  for (auto place = slots_.begin(); place != slots_.end();) {
    auto& [height, slot] = *place;
    Verdict verdict;
    if (slot.delay && !slot.assembly) {
      verdict = certify(height, slot);
    } else if (slot.assembly && height == tip.next_height() && slot.producers_hash != tip.producers.hash()) {
      verdict = reject(Code::bad_proof, "it sent a block that was signed by former producers");
    }
    if (verdict) {
      ++place;
      continue;
    }
    const p2p::PeerId liar = slot.peer;
    slots_.erase(place);
    peer_down(liar);
    network_->disconnect(liar, verdict.error().detail);
    place = slots_.begin();
  }
}

void CatchUp::offer(const Hash& leaf, const SharedTransaction& transaction) {
  for (auto& [height, slot] : slots_) {
    if (slot.assembly && !slot.assembly->missing().empty()) slot.assembly->offer(leaf, transaction);
  }
}

std::optional<CatchUp::Final> CatchUp::take_complete() {
  const auto next = slots_.find(chain_->tip().next_height());
  if (next == slots_.end() || !next->second.assembly) return std::nullopt;
  Slot& slot = next->second;
  const auto& missing = slot.assembly->missing();
  if (missing.empty()) return Final{slot.assembly->finish(), std::move(slot.certificate)};
  if (!intake_->is_checking(missing.begin()->first)) {
    throw std::runtime_error(
        fmt::format("block {} is final, yet this node refuses a transaction in it: upgrade it", next->first.value));
  }
  return std::nullopt;
}

void CatchUp::committed(bool fetched, p2p::Time now) {
  const consensus::Tip& tip = chain_->tip();
  progress_.reached(tip.height,
                    fetched ? sources_.likely_latest(tip.next_height() + tolerated_lag_blocks) : std::nullopt, now);
  fetched_latest_ = fetched;
  behind_since_.reset();
  slots_.erase(tip.height);
  if (!chain_->halt()) certify_waiting();
}

p2p::Time CatchUp::advance(p2p::Time now, bool nearly_there) {
  const Height next = chain_->tip().next_height();
  expire(now);
  if (slots_.empty()) {
    if (!sources_.any_past(next)) return p2p::Time::max();
    behind_since_ = behind_since_.value_or(now);
    if (nearly_there && now < *behind_since_ + consensus_grace) return *behind_since_ + consensus_grace;
  }
  request(now);
  report_gap(now);
  return expire(now);
}

p2p::Time CatchUp::expire(p2p::Time now) {
  p2p::Time due = p2p::Time::max();
  std::set<p2p::PeerId> debtors;
  std::vector<p2p::PeerId> late;
  // A peer is asked in order of height, unless a block falls to it from another. Its first debt stands for the rest.
  for (const auto& [height, slot] : slots_) {
    if (slot.delay || !debtors.insert(slot.peer).second) continue;
    const p2p::Time deadline = slot.asked + sources_.patience(slot.peer, height);
    if (now >= deadline) {
      late.push_back(slot.peer);
    } else {
      due = std::min(due, deadline);
    }
  }
  for (const p2p::PeerId peer : late) {
    sources_.timed_out(peer, now);
    release(peer);
  }
  return due;
}

void CatchUp::request(p2p::Time now) {
  const Height next = chain_->tip().next_height();
  const auto best = sources_.best_for_next(next);
  // A liar is ahead of everyone, and so is asked first at each height. That must not keep a sound peer waiting.
  if (const auto first = slots_.find(next); first != slots_.end() && !first->second.delay && best &&
                                            sources_.has_timed_out(first->second.peer) &&
                                            !sources_.has_timed_out(*best)) {
    slots_.erase(first);
  }

  BlockSources::Debts debts;
  for (const auto& [height, slot] : slots_) debts[slot.peer] += slot.assembly ? 0 : 1;
  const Height end = next + std::clamp<uint64_t>(max_early_bytes / 2 / recent_block_bytes_, 2, max_blocks_ahead);
  auto later = slots_.begin();
  for (Height height = next; height < end; height = height + 1) {
    if (later != slots_.end() && later->first == height) {
      ++later;
      continue;
    }
    const auto peer = height == next ? best : sources_.best_for_later(height, debts, now);
    if (!peer) return;
    ++debts[*peer];
    slots_.emplace_hint(later, height, Slot{*peer, now});
    v1::PeerMessage message;
    message.mutable_final_block_request()->set_height(height.value);
    network_->send(*peer, p2p::Channel::consensus, share(message));
  }
}

void CatchUp::report_gap(p2p::Time now) {
  const Height next = chain_->tip().next_height();
  if (slots_.contains(next) || now < next_gap_report_ || !sources_.any_past(next + tolerated_lag_blocks)) return;
  // While blocks keep coming, the peer that claims to be far ahead is only lying.
  const p2p::Time stuck_after = BlockSources::timeout + 2 * p2p::Time{chain_->tip().block_interval_ms};
  if (now < behind_since_.value_or(now) + stuck_after) return;
  next_gap_report_ = now + gap_report_interval;
  spdlog::warn(
      "no peer holds block {}: add one that keeps more history, or move data/store away and start from a snapshot "
      "with `crosscheck join --trust`",
      next.value);
}

bool CatchUp::is_behind() const {
  const Height next = chain_->tip().next_height();
  return fetched_latest_ && sources_.any_trusted_past(next + tolerated_lag_blocks);
}

}  // namespace crosscheck::node
