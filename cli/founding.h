#pragma once

#include "node/config.h"

/// Starting a new chain: what `init` does for one producer and a devnet for several.
namespace crosscheck::cli {

/// For people to try things with.
inline constexpr const char* dev_key_name = "dev";
/// Holds the producer's bond and runs the solver, validator and attester.
inline constexpr const char* operator_key_name = "operator";
/// What each of the two keys starts with, apart from the operator's bonds.
inline constexpr Amount founding_balance = Amount::tokens(1'000'000);

/// What a node is known by among its peers.
struct NodeKey {
  Bytes seed = random_bytes(32);

  Bytes node_id() const;
};

/// What a genesis says of a founder.
struct FounderKeys {
  Address signing;
  Hash beacon_commitment;
  /// The operator's account.
  Address runner;
  Address dev;
  Address sponsor;

  /// Adds its three accounts, its bonds and its place as a producer.
  void join(v1::Genesis& genesis) const;

  friend bool operator==(const FounderKeys&, const FounderKeys&) = default;
};

/// A producer of a new chain. Its keys are only in memory until write_home().
struct Founder {
  NodeKey node_key;
  SecretKey signing_key = SecretKey::generate();
  SecretKey operator_key = SecretKey::generate();
  SecretKey dev_key = SecretKey::generate();
  SecretKey sponsor_key = SecretKey::generate();
  /// Of the operator's key and the dev key.
  std::optional<std::string> passphrase;

  FounderKeys keys(std::string_view chain_id) const;
  void join(v1::Genesis& genesis) const { keys(genesis.chain_id()).join(genesis); }
  Verdict write_keys(const node::Home& home) const;
  /// The genesis goes last: a home that has one is complete.
  Verdict write_home(const node::Home& home, const node::Config& config, const v1::Genesis& genesis) const;
};

/// Dated now, with no accounts. Its chain id is `name` and a random ending, so no signature counts on two chains.
v1::Genesis empty_genesis(std::string_view name, const v1::Parameters& parameters);

}  // namespace crosscheck::cli
