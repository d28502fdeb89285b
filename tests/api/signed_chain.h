#pragma once

#include "client/node_api.h"
#include "node/api/routes.h"
#include "node/replica/chain.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {

/// A real store whose blocks are built, run and signed by the real rules, served with no network. Asked to wait for a
/// height, it makes the blocks.
class SignedChain final : public client::NodeApi {
 public:
  using Lie = std::function<Verdict(Message& response)>;

  /// The first two are the genesis producers, and the first holds a quorum alone.
  static SecretKey key(int number);
  static v1::Genesis genesis();

  SignedChain();

  Store& store() { return *store_; }
  /// The latest block's time.
  std::chrono::system_clock::time_point now() const;
  /// A block with one transaction of the first key, or with none.
  void commit(std::vector<v1::Message> messages = {});
  void commit_until(uint64_t height);
  /// Signed by those of `producers` that have one of the first three keys.
  static v1::Certificate certify(const v1::Header& header, const consensus::ProducerSet& producers);

  Verdict invoke(const char* path, const Message& request, Message& response) override;

  /// Applied to each true answer.
  Lie lie;

 private:
  testing::ScratchFolder folder_;
  std::unique_ptr<Store> store_;
  Chain chain_;
  Routes routes_;
};

}  // namespace crosscheck::node
