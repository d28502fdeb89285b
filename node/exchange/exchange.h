#pragma once

#include <deque>
#include <mutex>

#include "node/exchange/document_shelf.h"
#include "node/exchange/factor_shelf.h"
#include "node/exchange/fetcher.h"
#include "node/peer_service.h"
#include "node/submitter.h"
#include "p2p/allowance.h"

namespace crosscheck::node {

/// Documents by their items' ids.
using Documents = std::map<ItemId, p2p::SharedBytes>;

/// A transaction with the documents of items that it posts.
struct Posting {
  SharedTransaction transaction;
  Documents documents;

  /// Takes those of `offered` that the transaction posts.
  static Posting of(SharedTransaction transaction, const Documents& offered);
};

/// Brings item documents and factor chunks to every node. Safe on any thread. It owns no clock, socket or thread, and
/// calls neither the network nor the submitter until it is called itself.
///
/// The node that is handed a posting sends it to its own peers at once, so that its documents outlive that node. Every
/// other node fetches them when the items reach the chain.
///
/// Past its allowance a peer's messages wait, and are not dropped at once: an honest peer on a fast link would take
/// each lost request for a silent holder.
class Exchange final : public PeerService {
 public:
  Exchange(Store& store, p2p::Network& network, Submitter& submitter);

  void peer_up(p2p::PeerId peer, p2p::Time now) override;
  void peer_down(p2p::PeerId peer, p2p::Time now) override;
  void receive(p2p::PeerId peer, ByteView message, p2p::Time now) override;
  void tick(p2p::Time now) override;
  void committed(const CommittedBlock& committed, p2p::Time now) override;

  /// Whether more pending documents can be kept.
  bool has_room();
  /// For a transaction that the mempool has accepted.
  void publish(const Posting& posting);
  /// Keeps those documents whose items are on chain, and gives back the rest.
  Documents supply(Documents documents);

  Verdict put_chunk(const v1::FactorChunk& chunk);
  Result<v1::FactorChunk> find_chunk(ByteView root, uint32_t rows, uint32_t index);

 private:
  /// Peers' postings while the mempool judges their transactions. Its answers may outlive the exchange.
  struct Inbox;

  struct Peer {
    p2p::Allowance allowance;
    std::deque<Bytes> waiting;
    size_t waiting_bytes = 0;
  };

  void handle_waiting(p2p::PeerId id, p2p::Time now);
  /// Gives the work that it took.
  Result<size_t> handle(p2p::PeerId peer, ByteView bytes, p2p::Time now);
  void forget(p2p::PeerId peer);
  Verdict receive_posting(const v1::PostedDocuments& posted);
  void keep_accepted_postings();
  void keep(const Documents& documents, Height expiry);
  Documents keep_those_on_chain(Documents documents);
  void follow_wanted_matrices();

  Store* store_;
  p2p::Network* network_;
  Submitter* submitter_;
  std::shared_ptr<Inbox> inbox_;

  std::mutex mutex_;
  std::map<p2p::PeerId, Peer> peers_;
  std::optional<Height> matrices_height_;
  DocumentShelf documents_;
  FactorShelf factors_;
  Fetcher document_fetcher_;
  Fetcher factor_fetcher_;
};

}  // namespace crosscheck::node
