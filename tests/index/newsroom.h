#pragma once

#include "client/drafts.h"
#include "contracts/accounts.h"
#include "core/item.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {

/// Posts, votes and stakes on a StoredChain, which checks no signatures. Nothing is in a block until commit().
class Newsroom {
 public:
  explicit Newsroom(StoredChain& chain) : chain_(&chain) {}

  static Address voter(uint32_t number) { return {sha256(std::to_string(number)).bytes}; }
  static const Address& treasury() { return StoredChain::funded_key().address(); }

  TransactionId send(const Address& sender, const std::vector<v1::Message>& messages) {
    v1::TransactionBody body;
    body.set_sender(sender.str());
    body.mutable_messages()->Add(messages.begin(), messages.end());
    body.set_nonce(++nonce_);
    body.set_fee(Amount::tokens(1).units / 2);
    body.set_expiry_height(chain_->store().height().value + 100);
    v1::Transaction& transaction = queued_.emplace_back();
    transaction.set_body(body.SerializeAsString());
    transaction.set_signature(Signature().str());
    return transaction_id(transaction.body());
  }

  /// Without its document.
  ItemId announce(ByteView document) {
    v1::Message message;
    message.mutable_post_item()->set_item(item_id(document).str());
    send(treasury(), {message});
    return item_id(document);
  }

  ItemId post(const Document& document) {
    const Bytes bytes = encode_document(document).value();
    chain_->store().blobs().put_document(item_id(bytes), bytes);
    return announce(bytes);
  }

  /// Gives the voter tokens the first time.
  TransactionId act(uint32_t number, const std::vector<v1::Message>& messages) {
    if (funded_.insert(number).second) send(treasury(), {client::send_message(voter(number), Amount::tokens(50))});
    return send(voter(number), messages);
  }

  void vote(uint32_t number, std::span<const v1::Vote> votes) { act(number, {client::ballot_message(votes)}); }
  void vote(uint32_t number, const ItemId& a, const ItemId& b, int value) {
    vote(number, std::array{client::vote_on(a, b, value)});
  }
  void stake(uint32_t number) { act(number, {client::bond_message(v1::ROLE_STAKER, Amount::tokens(5))}); }

  SharedCommit commit() { return chain_->commit(std::exchange(queued_, {})); }

 private:
  StoredChain* chain_;
  std::vector<v1::Transaction> queued_;
  std::set<uint32_t> funded_;
  uint64_t nonce_ = 0;
};

}  // namespace crosscheck::node
