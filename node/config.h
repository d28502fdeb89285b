#pragma once

#include <filesystem>
#include <vector>

#include "core/amount.h"
#include "core/keys.h"
#include "crosscheck/v1/genesis.pb.h"

/// A node's home folder and the files that people edit in it. An error names the file, the key and the cause.
namespace crosscheck::node {

struct Home {
  std::filesystem::path root;

  std::filesystem::path config_file() const { return root / "config.toml"; }
  std::filesystem::path genesis_file() const { return root / "genesis.toml"; }
  /// The Ed25519 key that peers know this node by.
  std::filesystem::path node_key_file() const { return root / "node.key"; }
  /// The key that signs blocks. A node without one follows the chain.
  std::filesystem::path signing_key_file() const { return root / "signing.key"; }
  /// What that key has signed. It lies outside `data`, so that clearing the chain's data never clears it.
  std::filesystem::path signing_record_file() const { return root / "signing.record"; }
  /// What the API's operator methods ask for. The node makes it when it first starts.
  std::filesystem::path operator_token_file() const { return root / "operator.token"; }
  /// The wallet's account keys.
  std::filesystem::path keys_folder() const { return root / "keys"; }
  /// The factors that services must be able to defend.
  std::filesystem::path services_folder() const { return root / "services"; }

  std::filesystem::path data_folder() const { return root / "data"; }
  std::filesystem::path store_folder() const { return data_folder() / "store"; }
  std::filesystem::path index_folder() const { return data_folder() / "index"; }
  std::filesystem::path snapshots_folder() const { return data_folder() / "snapshots"; }
  /// Known nodes and bans.
  std::filesystem::path address_book_file() const { return root / "address.book"; }
  std::filesystem::path consensus_log_file() const { return data_folder() / "consensus.log"; }
};

/// "host:port", with an IPv6 host in brackets. Listening on port 0 takes any free one.
struct Endpoint {
  std::string host;
  uint16_t port = 0;

  static Result<Endpoint> parse(std::string_view text);
  std::string text() const;

  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

/// "NODE_ID@host:port". The id is the peer's Ed25519 public key, in hex in the text and as 32 bytes here.
struct NamedPeer {
  Bytes node_id;
  Endpoint endpoint;

  static Result<NamedPeer> parse(std::string_view text);
  std::string text() const;

  friend bool operator==(const NamedPeer&, const NamedPeer&) = default;
};

struct PeersConfig {
  Endpoint listen{"0.0.0.0", 7600};
  std::vector<NamedPeer> persistent;
  /// Asked for other nodes' addresses.
  std::vector<NamedPeer> seeds;
  /// Nodes whose addresses are told to nobody, and which always find room.
  std::vector<Bytes> private_ids;
  /// Without it the node dials only its persistent peers, and asks others not to list it.
  bool discover = true;
  /// The port at which others reach the node, or 0 if that is the one it listens on.
  uint16_t public_port = 0;
  /// Persistent and private peers count towards neither.
  uint16_t max_outbound = 8;
  uint16_t max_inbound = 64;

  friend bool operator==(const PeersConfig&, const PeersConfig&) = default;
};

struct ApiConfig {
  Endpoint grpc{"127.0.0.1", 7601};
  Endpoint http{"127.0.0.1", 7602};
  /// The names that the HTTP port answers to, beside localhost and addresses.
  std::vector<std::string> hosts;
  /// PEM files, from the home. With them both ports speak TLS and nothing else.
  std::string tls_certificate;
  std::string tls_key;
  /// For each address.
  uint32_t requests_per_second = 200;
  /// Whether this machine's own callers have the limits of one address too.
  bool limit_loopback = false;

  friend bool operator==(const ApiConfig&, const ApiConfig&) = default;
};

struct MempoolConfig {
  uint32_t max_transactions = 100'000;
  uint64_t max_bytes = uint64_t{128} << 20U;

  friend bool operator==(const MempoolConfig&, const MempoolConfig&) = default;
};

struct StoreConfig {
  /// Shared between the state tree, state values and the database's own cache.
  uint32_t cache_mebibytes = 768;
  /// A snapshot is made of each height that this divides. 0 makes none.
  uint32_t snapshot_interval_blocks = 10'000;
  /// Older blocks are pruned, as far as the snapshots allow. 0 keeps all.
  uint32_t keep_blocks = 0;

  friend bool operator==(const StoreConfig&, const StoreConfig&) = default;
};

struct IndexConfig {
  /// Without the index a node has no Reader service.
  bool enabled = true;
  /// The share of one core that refitting the provisional model may take.
  uint32_t model_cpu_percent = 10;
  /// Past this the model is fitted to the newest relations only.
  uint32_t model_max_votes = 4'000'000;

  friend bool operator==(const IndexConfig&, const IndexConfig&) = default;
};

struct ServicesConfig {
  bool solver = false;
  bool validator = false;
  bool attester = false;
  /// The wallet key that the services sign with.
  std::string key = "operator";
  /// The most that the services may ever move from the balance into bonds, all together.
  Amount budget = Amount::tokens(50'000);
  /// How long after a cycle settles the services start to send claims.
  uint32_t claim_delay_blocks = 0;
  /// The "host:port" of a solver program; empty for the built-in solver.
  std::string solver_plugin;

  friend bool operator==(const ServicesConfig&, const ServicesConfig&) = default;
};

struct Config {
  /// One of trace, debug, info, warn, error and off.
  std::string log_level = "info";
  PeersConfig peers;
  ApiConfig api;
  MempoolConfig mempool;
  StoreConfig store;
  IndexConfig index;
  ServicesConfig services;

  /// A producer runs the three services too, so that a young network has them.
  static Config defaults(bool producer);

  friend bool operator==(const Config&, const Config&) = default;
};

/// A key that the file leaves out keeps its default: a producer's, if the home has a signing key.
Result<Config> read_config(const Home& home);
/// The writers make the folder if need be, and replace a file whole or not at all.
Verdict write_config(const Home& home, const Config& config);

/// Checks form only; contracts::genesis_state() checks sense.
Result<v1::Genesis> read_genesis_file(const std::filesystem::path& file);
inline Result<v1::Genesis> read_genesis(const Home& home) { return read_genesis_file(home.genesis_file()); }
Verdict write_genesis(const Home& home, const v1::Genesis& genesis);

/// A secret as hex, in a file that only its owner can read. Writing never replaces one; reading refuses an exposed one.
Result<Bytes> read_secret_file(const std::filesystem::path& file);
Verdict write_secret_file(const std::filesystem::path& file, ByteView secret);

/// Nothing if the home has none.
Result<std::optional<SecretKey>> read_signing_key(const Home& home);
Verdict write_signing_key(const Home& home, const SecretKey& key);

/// The parameters of "mainnet", "testnet" or "devnet".
Result<v1::Parameters> preset(std::string_view name);

/// `value` is written as in a genesis file, without quotes. Checks form only.
Verdict set_parameter(v1::Parameters& parameters, const std::string& name, std::string_view value);
/// "name=value" for each parameter that differs.
std::vector<std::string> parameter_changes(const v1::Parameters& from, const v1::Parameters& to);

/// The devnet preset with `cycle_seconds` of voting, and the later stages in proportion. None falls below what
/// services on one machine need.
Result<v1::Parameters> devnet_parameters(uint32_t cycle_seconds);

}  // namespace crosscheck::node
