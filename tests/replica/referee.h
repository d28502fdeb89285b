#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <unordered_set>

#include "consensus/statement.h"
#include "crosscheck/v1/state.pb.h"
#include "node/replica/chain_store.h"

namespace crosscheck::node {

/// A promise of the protocol has been broken.
struct Breach : std::logic_error {
  using std::logic_error::logic_error;
};

/// Sees every statement that is sent and every block that is committed, and throws a Breach at the first that is
/// unsafe. It counts power for itself, so that it shares no fault with the code that it judges.
class Referee {
 public:
  explicit Referee(const contracts::StateReader& genesis_state) { begin_height(genesis_state); }

  /// The rules for honest producers do not bind this key.
  void excuse(const Address& key) { excused_.insert(key.str()); }
  void sent(const v1::SignedStatement& wire);
  /// `store` holds the block already.
  void committed(const CommittedBlock& committed, const ChainStore& store);

  /// Of the latest block that any node has committed.
  uint64_t height() const { return heights_.size() - 1; }
  /// Whether a statement bears this key's signature.
  bool is_by(const v1::SignedStatement& wire, const Address& key) const;
  /// The height of the block that holds it.
  std::optional<uint64_t> height_of(const TransactionId& id) const;

 private:
  using Voters = std::set<consensus::ProducerIndex>;
  using Position = std::pair<consensus::Round, consensus::Step>;

  struct Record {
    v1::Producers producers;
    std::map<consensus::ProducerIndex, std::map<Position, consensus::Statement>> signed_by_honest;
    std::map<std::pair<Position, consensus::Value>, Voters> votes;
    /// The block for which a certificate could be made, whether or not any node has made one.
    consensus::Value certified;
    std::optional<Hash> state_root;

    bool is_quorum(const Voters& voters) const;
    bool had_quorum(consensus::Round round, consensus::Step step, const consensus::Value& value) const;
    void check_honest(consensus::ProducerIndex producer, const consensus::Statement& statement);
  };

  void begin_height(const contracts::StateReader& state);

  /// From height 1 to the one being decided.
  std::vector<Record> heights_;
  std::set<Bytes> excused_;
  std::unordered_set<Bytes> signatures_;
  std::map<TransactionId, uint64_t> included_;
};

}  // namespace crosscheck::node
