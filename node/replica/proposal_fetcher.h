#pragma once

#include "node/replica/assembly.h"
#include "node/replica/intake.h"

namespace crosscheck::node {

/// Gets the blocks that are proposed at one height: first the outline, then the bodies that the mempool lacks. It asks
/// one peer at a time among those that hold the block, and moves on to the next when no answer comes.
class ProposalFetcher {
 public:
  ProposalFetcher(p2p::Network& network, const Mempool& mempool, Intake& intake, size_t max_block_bytes)
      : network_(&network), mempool_(&mempool), intake_(&intake), max_block_bytes_(max_block_bytes) {}

  /// A proposal names this block. Whatever comes for any other is ignored.
  void want(const Hash& block) { wanted_.try_emplace(block); }
  /// The node has the block by other means.
  void skip(const Hash& block) { wanted_.insert_or_assign(block, Wanted{.done = true}); }
  bool is_busy() const;

  void held_by(p2p::PeerId peer, const Hash& block);
  void peer_down(p2p::PeerId peer);
  Verdict take(p2p::PeerId peer, const v1::BlockOutline& outline);
  void take(p2p::PeerId peer, v1::BlockBodies& bodies);
  void offer(const Hash& leaf, const SharedTransaction& transaction);

  /// Gives each block once, when it is whole.
  std::vector<Block> take_complete();
  /// Sends the requests that are due, and says when to call it again.
  p2p::Time advance(p2p::Time now);

 private:
  struct Wanted {
    bool done = false;
    /// The next to be asked comes first.
    std::vector<p2p::PeerId> holders;
    std::optional<Assembly> assembly;
    p2p::Time next_request{0};
    int requests = 0;
  };

  Wanted* find_unfinished(ByteView block);
  std::optional<v1::PeerMessage> request_for(const Hash& block, const Wanted& wanted) const;

  p2p::Network* network_;
  const Mempool* mempool_;
  Intake* intake_;
  size_t max_block_bytes_;
  std::map<Hash, Wanted> wanted_;
};

/// The answer to a BodiesRequest for `block`.
Result<v1::PeerMessage> bodies_message(const Block& block, const v1::BodiesRequest& request);

}  // namespace crosscheck::node
