#include "node/config.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "core/files.h"
#include "node/toml_reader.h"

namespace crosscheck::node {
namespace {

constexpr size_t node_id_bytes = 32;
constexpr size_t max_config_bytes = size_t{1} << 20U;
constexpr size_t max_secret_file_bytes = 1024;

constexpr std::string_view config_template = R"(# A key that is left out keeps its default.

# trace, debug, info, warn, error or off.
log_level = {}

{}
# Anyone who can reach these can read the chain and send signed transactions.
[api]
{}

[mempool]
max_transactions = {}
max_bytes = {}

[store]
cache_mebibytes = {}
# New nodes can start from this node's snapshots. 0 makes none.
snapshot_interval_blocks = {}
# Older blocks and their receipts are erased. 0 keeps all.
keep_blocks = {}

[services]
solver = {}
validator = {}
attester = {}
# The wallet key that they sign with.
key = {}
# The most tokens that they may ever move from the balance into bonds.
budget = "{}"
# How long after a cycle settles they start to send claims.
claim_delay_blocks = {}
# The "host:port" of a solver program, or "" for the built-in solver.
solver_plugin = {}
)";

constexpr std::string_view index_template = R"(
# What the reader's pages are made from.
[index]
enabled = {}
# The share of one core that refitting grades, viewpoints and verdicts may take.
model_cpu_percent = {}
# Past this many votes, they are fitted to the newest relations only.
model_max_votes = {}
)";

constexpr std::string_view peers_template = R"([peers]
listen = {}
# The peers to stay connected to, each as "NODE_ID@host:port".
persistent = [{}]
# The nodes to ask for others' addresses, in the same form.
seeds = [{}]
# The ids of nodes whose addresses are told to nobody.
private = [{}]
# With false, the node dials only its persistent peers, and others do not list it.
discover = {}
# The port at which others reach this node, or 0 for the one that it listens on.
public_port = {}
# How many peers it dials, and lets call, beside persistent and private ones.
max_outbound = {}
max_inbound = {}
)";

Result<std::string> parse_log_level(std::string_view text) {
  constexpr std::array levels{"trace", "debug", "info", "warn", "error", "off"};
  if (std::ranges::find(levels, text) != levels.end()) return std::string(text);
  return reject(Code::malformed, "must be one of {}", fmt::join(levels, ", "));
}

Result<std::string> parse_plugin_address(std::string_view text) {
  if (!text.empty()) CROSSCHECK_TRY(Endpoint::parse(text));
  return std::string(text);
}

template <class Setting, class Value>
void override_setting(Setting& setting, std::optional<Value> value) {
  if (value) setting = static_cast<Setting>(std::move(*value));
}

void read_store(const TomlReader& table, StoreConfig& store) {
  override_setting(store.cache_mebibytes, table.integer("cache_mebibytes", 16, 1 << 20));
  override_setting(store.snapshot_interval_blocks, table.integer("snapshot_interval_blocks", 0, UINT32_MAX));
  override_setting(store.keep_blocks, table.integer("keep_blocks", 0, UINT32_MAX));
  if (store.keep_blocks != 0 && store.snapshot_interval_blocks == 0) {
    table.fail("keep_blocks", "needs snapshots, from which a pruned store is repaired; set snapshot_interval_blocks");
  }
}

void read_index(const TomlReader& table, IndexConfig& index) {
  override_setting(index.enabled, table.flag("enabled"));
  override_setting(index.model_cpu_percent, table.integer("model_cpu_percent", 1, 100));
  override_setting(index.model_max_votes, table.integer("model_max_votes", 1000, 1 << 30));
}

void read_services(const TomlReader& table, ServicesConfig& services) {
  override_setting(services.solver, table.flag("solver"));
  override_setting(services.validator, table.flag("validator"));
  override_setting(services.attester, table.flag("attester"));
  override_setting(services.key, table.text("key"));
  override_setting(services.budget, table.parsed("budget", Amount::parse));
  override_setting(services.claim_delay_blocks, table.integer("claim_delay_blocks", 0, UINT32_MAX));
  override_setting(services.solver_plugin, table.parsed("solver_plugin", parse_plugin_address));
}

Result<Bytes> parse_node_id(std::string_view text) {
  if (auto id = from_hex(text); id && id->size() == node_id_bytes) return std::move(*id);
  return reject(Code::malformed, "{} must be a node id of 64 hex digits", toml_quoted(text));
}

void read_peers(const TomlReader& table, PeersConfig& peers) {
  const auto read_list = [&](std::string_view key, auto parse, auto& list) {
    for (const std::string& text : table.texts(key)) {
      if (auto entry = table.accepted(key, parse(text))) list.push_back(std::move(*entry));
    }
  };
  override_setting(peers.listen, table.parsed("listen", Endpoint::parse));
  read_list("persistent", NamedPeer::parse, peers.persistent);
  read_list("seeds", NamedPeer::parse, peers.seeds);
  read_list("private", parse_node_id, peers.private_ids);
  override_setting(peers.discover, table.flag("discover"));
  override_setting(peers.public_port, table.integer("public_port", 0, UINT16_MAX));
  override_setting(peers.max_outbound, table.integer("max_outbound", 0, 64));
  override_setting(peers.max_inbound, table.integer("max_inbound", 0, 512));
}

std::string peers_section(const PeersConfig& peers) {
  const auto lines = [](const auto& list, auto text_of) {
    std::string text;
    for (const auto& entry : list) text += fmt::format("\n  {},", toml_quoted(std::invoke(text_of, entry)));
    return text.empty() ? text : text + '\n';
  };
  return fmt::format(peers_template, toml_quoted(peers.listen.text()), lines(peers.persistent, &NamedPeer::text),
                     lines(peers.seeds, &NamedPeer::text), lines(peers.private_ids, to_hex), peers.discover,
                     peers.public_port, peers.max_outbound, peers.max_inbound);
}

std::string index_section(const IndexConfig& index) {
  return fmt::format(index_template, index.enabled, index.model_cpu_percent, index.model_max_votes);
}

void read_api(const TomlReader& table, ApiConfig& api) {
  override_setting(api.grpc, table.parsed("grpc", Endpoint::parse));
  override_setting(api.http, table.parsed("http", Endpoint::parse));
  api.hosts = table.texts("hosts");
  override_setting(api.tls_certificate, table.text("tls_certificate"));
  override_setting(api.tls_key, table.text("tls_key"));
  if (api.tls_certificate.empty() != api.tls_key.empty())
    table.fail("tls_key", "goes with tls_certificate: set both or neither");
  override_setting(api.requests_per_second, table.integer("requests_per_second", 1, 1'000'000));
  override_setting(api.limit_loopback, table.flag("limit_loopback"));
}

std::string api_settings_text(const ApiConfig& api) {
  std::vector<std::string> hosts;
  hosts.reserve(api.hosts.size());
  for (const std::string& host : api.hosts) hosts.push_back(toml_quoted(host));
  return fmt::format(R"(grpc = {}
http = {}
# The names that the HTTP port answers to, beside localhost and addresses.
hosts = [{}]
# PEM files. With them both ports speak TLS.
tls_certificate = {}
tls_key = {}
# For each address. This machine's own callers are exempt, unless limit_loopback is set.
requests_per_second = {}
limit_loopback = {})",
                     toml_quoted(api.grpc.text()), toml_quoted(api.http.text()), fmt::join(hosts, ", "),
                     toml_quoted(api.tls_certificate), toml_quoted(api.tls_key), api.requests_per_second,
                     api.limit_loopback);
}

bool has_signing_key(const Home& home) {
  // A key that cannot be examined counts as present, so that reading it reports the cause.
  std::error_code error;
  return std::filesystem::exists(home.signing_key_file(), error) || error;
}

}  // namespace

Result<Endpoint> Endpoint::parse(std::string_view text) {
  const auto wrong = [&] {
    return reject(Code::malformed, "{} must be host:port, with a port up to 65535, such as \"127.0.0.1:7601\"",
                  toml_quoted(text));
  };
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return wrong();
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto fits_host = [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_' || (bracketed && letter == ':');
  };
  if (host.empty() || !std::ranges::all_of(host, fits_host)) return wrong();

  Endpoint endpoint{std::string(host)};
  const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), endpoint.port);
  if (error != std::errc() || end != text.end()) return wrong();
  return endpoint;
}

std::string Endpoint::text() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Result<NamedPeer> NamedPeer::parse(std::string_view text) {
  const size_t at = text.find('@');
  const auto node_id = parse_node_id(text.substr(0, at));
  if (at == std::string_view::npos || !node_id) {
    return reject(Code::malformed, "{} must be NODE_ID@host:port, with an id of 64 hex digits", toml_quoted(text));
  }
  const auto endpoint = Endpoint::parse(text.substr(at + 1));
  CROSSCHECK_TRY(endpoint);
  return NamedPeer{*node_id, *endpoint};
}

std::string NamedPeer::text() const { return fmt::format("{}@{}", to_hex(node_id), endpoint.text()); }

Config Config::defaults(bool producer) {
  return {.services = {.solver = producer, .validator = producer, .attester = producer}};
}

Result<Config> read_config(const Home& home) {
  const auto text = read_file(home.config_file(), max_config_bytes);
  CROSSCHECK_TRY(text);
  const auto file = TomlReader::parse(*text, home.config_file());
  CROSSCHECK_TRY(file);

  Config config = Config::defaults(has_signing_key(home));
  override_setting(config.log_level, file->parsed("log_level", parse_log_level));

  read_peers(file->table("peers"), config.peers);

  read_api(file->table("api"), config.api);

  const TomlReader mempool = file->table("mempool");
  override_setting(config.mempool.max_transactions, mempool.integer("max_transactions", 1, 10'000'000));
  override_setting(config.mempool.max_bytes, mempool.integer("max_bytes", int64_t{1} << 16U, int64_t{1} << 40U));
  read_store(file->table("store"), config.store);
  read_index(file->table("index"), config.index);
  read_services(file->table("services"), config.services);

  CROSSCHECK_TRY(file->finish());
  return config;
}

Verdict write_config(const Home& home, const Config& config) {
  const ServicesConfig& services = config.services;
  return replace_file(
      home.config_file(),
      fmt::format(config_template, toml_quoted(config.log_level), peers_section(config.peers),
                  api_settings_text(config.api), config.mempool.max_transactions, config.mempool.max_bytes,
                  config.store.cache_mebibytes, config.store.snapshot_interval_blocks, config.store.keep_blocks,
                  services.solver, services.validator, services.attester, toml_quoted(services.key),
                  services.budget.text(), services.claim_delay_blocks, toml_quoted(services.solver_plugin)) +
          index_section(config.index));
}

Result<Bytes> read_secret_file(const std::filesystem::path& file) {
  auto text = read_file(file, max_secret_file_bytes);
  CROSSCHECK_TRY(text);
  using std::filesystem::perms;
  std::error_code error;
  if ((std::filesystem::status(file, error).permissions() & (perms::group_all | perms::others_all)) != perms::none) {
    return reject(Code::file_error, "{0} is open to other users; run: chmod 600 {0}", file.string());
  }
  // Format 1 is bare hex. Any later one starts with a line that names it.
  constexpr std::string_view format_mark = "crosscheck key ";
  if (uint32_t format = 0;
      text->starts_with(format_mark) &&
      std::from_chars(&(*text)[format_mark.size()], &(*text)[text->size()], format).ec == std::errc() && format > 1) {
    return reject(Code::file_error, "{} has key format {}, and this program reads format 1: upgrade crosscheck",
                  file.string(), format);
  }
  auto secret = from_hex(std::string_view(*text).substr(0, text->find_last_not_of(" \r\n") + 1));
  if (!secret || secret->empty()) {
    return reject(Code::malformed, "{} does not hold a key in hex; restore it from a backup", file.string());
  }
  return std::move(*secret);
}

Verdict write_secret_file(const std::filesystem::path& file, ByteView secret) {
  return create_private_file(file, to_hex(secret) + '\n');
}

Result<std::optional<SecretKey>> read_signing_key(const Home& home) {
  if (!has_signing_key(home)) return std::nullopt;
  const auto secret = read_secret_file(home.signing_key_file());
  CROSSCHECK_TRY(secret);
  if (auto key = SecretKey::parse(*secret)) return key;
  return reject(Code::malformed, "{} does not hold a signing key; restore it from a backup",
                home.signing_key_file().string());
}

Verdict write_signing_key(const Home& home, const SecretKey& key) {
  // An empty record says that a key has signed nothing, which is certain only of a new one. A running node takes up the
  // key as soon as it appears, so the record comes first.
  if (!exists(home.signing_key_file()) && !exists(home.signing_record_file())) {
    CROSSCHECK_TRY(create_private_file(home.signing_record_file(), ""));
  }
  return write_secret_file(home.signing_key_file(), key.secret());
}

}  // namespace crosscheck::node
