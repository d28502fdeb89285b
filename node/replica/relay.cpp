#include "node/replica/relay.h"

#include <utility>

#include "node/replica/wire.h"

namespace crosscheck::node {

void Relay::peer_at(p2p::PeerId peer, Height height) {
  Height& known = peers_.at(peer).height;
  known = std::max(known, height);
}

void Relay::start_over(bool new_height) {
  for (auto& [id, peer] : peers_) {
    peer.progress = {};
    if (new_height) peer.blocks_pushed = 0;
  }
}

void Relay::flush(Height height, std::span<const consensus::Signed> statements, std::span<const HeldBlock> blocks) {
  for (auto& [id, peer] : peers_) {
    const Progress& progress = peer.progress;
    if (peer.height != height) {
      if (!progress.height_sent) send_update(id, peer, height, {}, {});
      continue;
    }
    while (!progress.height_sent || progress.statements_sent < statements.size() ||
           progress.blocks_sent < blocks.size()) {
      send_update(id, peer, height, statements, blocks);
    }
  }
}

void Relay::send_update(p2p::PeerId id, Peer& peer, Height height, std::span<const consensus::Signed> statements,
                        std::span<const HeldBlock> blocks) {
  Progress& progress = peer.progress;
  v1::PeerMessage message;
  v1::ConsensusUpdate& update = *message.mutable_update();
  update.set_height(height.value);
  while (progress.statements_sent < statements.size() &&
         std::cmp_less(update.statements_size(), max_statements_per_update)) {
    const consensus::Signed& statement = statements[progress.statements_sent++];
    if (!progress.heard.contains(statement.signature)) *update.add_statements() = statement.encode();
  }

  // A peer heeds a block only after its proposal, so blocks wait for the last of the statements.
  std::vector<p2p::SharedBytes> outlines;
  while (progress.statements_sent >= statements.size() && progress.blocks_sent < blocks.size() &&
         update.held_blocks().size() < max_blocks_per_update * Hash::size) {
    const HeldBlock& block = blocks[progress.blocks_sent++];
    if (block.outline && progress.blocks_sent > peer.blocks_pushed) {
      outlines.push_back(block.outline);
      peer.blocks_pushed = progress.blocks_sent;
    } else {
      update.mutable_held_blocks()->append(block.hash.view());
    }
  }

  if (!std::exchange(progress.height_sent, true) || !update.statements().empty() || !update.held_blocks().empty()) {
    network_->send(id, p2p::Channel::consensus, share(message));
  }
  for (const p2p::SharedBytes& outline : outlines) network_->send(id, p2p::Channel::consensus, outline);
}

}  // namespace crosscheck::node
