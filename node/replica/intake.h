#pragma once

#include "node/replica/chain.h"
#include "node/replica/environment.h"
#include "node/replica/evidence.h"
#include "node/replica/mempool.h"
#include "node/submitter.h"

namespace crosscheck::node {

/// The one way in for transactions. It has each signature checked once, however many copies arrive by gossip and in
/// blocks, and puts what passes in the mempool.
class Intake {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;

    /// It passed check_transaction(), whatever the mempool says. `leaf` is its transaction_leaf_hash().
    virtual void checked(const Hash& leaf, const SharedTransaction& transaction) = 0;
    /// It is new in the mempool.
    virtual void admitted(const TransactionId& id, std::optional<p2p::PeerId> source) = 0;
  };

  /// A peer's transaction, with its leaf worked out.
  struct Arrival {
    explicit Arrival(v1::Transaction transaction);

    v1::Transaction wire;
    TransactionId id;
    Hash leaf;
  };

  /// How many of a peer's transactions were checked in vain.
  struct Refusals {
    /// No node could have admitted these.
    size_t invalid = 0;
    size_t unwanted = 0;
  };

  Intake(const Chain& chain, Mempool& mempool, SignaturePool& signatures, Listener& listener)
      : chain_(&chain), mempool_(&mempool), signatures_(&signatures), listener_(&listener) {}

  void from_client(std::vector<v1::Transaction> transactions, Submitter::Done done);
  /// Calls `done`, if any, once all of them have been dealt with. A final block's stay out of the mempool.
  void from_peer(p2p::PeerId peer, std::vector<Arrival> arrivals, Origin origin,
                 std::function<void(Refusals)> done = {});

  /// Offers the mempool again the evidence that the last block left out.
  void renew_evidence();

  /// Whether the mempool or a recent block has it.
  bool holds(const TransactionId& id) const { return mempool_->contains(id) || chain_->has_included(id); }
  bool is_checking(const Hash& leaf) const { return checking_.contains(leaf); }

 private:
  Verdict check_replay(const TransactionId& id) const;
  Verdict admit(const SharedTransaction& transaction, std::optional<p2p::PeerId> source);

  const Chain* chain_;
  Mempool* mempool_;
  SignaturePool* signatures_;
  Listener* listener_;
  Docket docket_;
  /// By leaf, so that a forged copy never stands in for the real one.
  boost::unordered_flat_set<Hash> checking_;
};

}  // namespace crosscheck::node
