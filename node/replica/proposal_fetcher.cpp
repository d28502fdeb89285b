#include "node/replica/proposal_fetcher.h"

#include <algorithm>

#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

/// Each further request for one block waits this much longer, so that a slow link is not buried in repeats.
constexpr p2p::Time proposal_retry_step{250};

}  // namespace

bool ProposalFetcher::is_busy() const {
  return std::ranges::any_of(wanted_, [](const auto& entry) { return entry.second.assembly.has_value(); });
}

void ProposalFetcher::held_by(p2p::PeerId peer, const Hash& block) {
  Wanted* wanted = find_unfinished(block.view());
  if (wanted != nullptr && std::ranges::count(wanted->holders, peer) == 0) wanted->holders.push_back(peer);
}

void ProposalFetcher::peer_down(p2p::PeerId peer) {
  for (auto& [block, wanted] : wanted_) std::erase(wanted.holders, peer);
}

Verdict ProposalFetcher::take(p2p::PeerId peer, const v1::BlockOutline& outline) {
  const Hash block = header_hash(outline.header());
  held_by(peer, block);
  Wanted* wanted = find_unfinished(block.view());
  if (wanted == nullptr || wanted->assembly) return {};
  auto assembly = Assembly::start(outline, *mempool_);
  CROSSCHECK_TRY(assembly);
  wanted->assembly = std::move(*assembly);
  wanted->next_request = {};
  return {};
}

void ProposalFetcher::take(p2p::PeerId peer, v1::BlockBodies& bodies) {
  const Wanted* wanted = find_unfinished(bodies.block_hash());
  if (wanted == nullptr || !wanted->assembly) return;
  std::vector<Intake::Arrival> arrivals;
  for (v1::Transaction& wire : *bodies.mutable_transactions()) {
    Intake::Arrival arrival(std::move(wire));
    if (wanted->assembly->lacks(arrival.leaf)) arrivals.push_back(std::move(arrival));
  }
  intake_->from_peer(peer, std::move(arrivals), Origin::proposal);
}

void ProposalFetcher::offer(const Hash& leaf, const SharedTransaction& transaction) {
  for (auto& [block, wanted] : wanted_) {
    if (wanted.assembly) wanted.assembly->offer(leaf, transaction);
  }
}

std::vector<Block> ProposalFetcher::take_complete() {
  std::vector<Block> blocks;
  for (auto& [block, wanted] : wanted_) {
    if (!wanted.assembly) continue;
    if (wanted.assembly->missing().empty()) {
      blocks.push_back(wanted.assembly->finish());
    } else if (wanted.assembly->size_bytes() <= max_block_bytes_) {
      continue;
    }
    wanted = {.done = true};
  }
  return blocks;
}

p2p::Time ProposalFetcher::advance(p2p::Time now) {
  p2p::Time wake = p2p::Time::max();
  for (auto& [block, wanted] : wanted_) {
    if (wanted.done || wanted.holders.empty()) continue;
    if (wanted.next_request <= now) {
      wanted.next_request = now + ++wanted.requests * proposal_retry_step;
      if (const auto request = request_for(block, wanted)) {
        network_->send(wanted.holders.front(), p2p::Channel::consensus, share(*request));
        std::ranges::rotate(wanted.holders, std::next(wanted.holders.begin()));
      }
    }
    wake = std::min(wake, wanted.next_request);
  }
  return wake;
}

ProposalFetcher::Wanted* ProposalFetcher::find_unfinished(ByteView block) {
  const auto hash = Hash::parse(block);
  const auto found = hash ? wanted_.find(*hash) : wanted_.end();
  return found == wanted_.end() || found->second.done ? nullptr : &found->second;
}

std::optional<v1::PeerMessage> ProposalFetcher::request_for(const Hash& block, const Wanted& wanted) const {
  v1::PeerMessage message;
  if (!wanted.assembly) {
    message.mutable_outline_request()->set_block_hash(block.str());
    return message;
  }
  v1::BodiesRequest& request = *message.mutable_bodies_request();
  request.set_block_hash(block.str());
  for (const auto& [leaf, index] : wanted.assembly->missing()) {
    if (!intake_->is_checking(leaf)) request.add_indexes(index);
  }
  if (request.indexes().empty()) return std::nullopt;
  std::ranges::sort(*request.mutable_indexes());
  return message;
}

Result<v1::PeerMessage> bodies_message(const Block& block, const v1::BodiesRequest& request) {
  v1::PeerMessage message;
  v1::BlockBodies& bodies = *message.mutable_bodies();
  bodies.set_block_hash(request.block_hash());
  size_t least = 0;
  for (const size_t index : request.indexes()) {
    if (index < least || index >= block.transactions.size()) {
      return reject(Code::out_of_range, "it asked for transactions out of order, or beyond the block's end");
    }
    least = index + 1;
    *bodies.add_transactions() = block.transactions[index]->wire();
  }
  return message;
}

}  // namespace crosscheck::node
