#include "cli/new_home.h"

#include "cli/founding.h"
#include "contracts/genesis.h"

namespace crosscheck::cli {

void NewHomeOptions::declare(Command& command) {
  HomeOptions::declare(command);
  command.option("--peer", peers, "A node to stay connected to").value_name("NODE_ID@HOST:PORT");
  command.option("--seed", seeds, "A node to ask for others' addresses").value_name("NODE_ID@HOST:PORT");
  command.option("--listen", listen, "Where peers reach this node")
      .value_name("HOST:PORT")
      .environment("CROSSCHECK_LISTEN");
  command.option("--grpc", grpc, "Where it serves gRPC").value_name("HOST:PORT").environment("CROSSCHECK_GRPC");
  command.option("--http", http, "Where it serves JSON").value_name("HOST:PORT").environment("CROSSCHECK_HTTP");
}

Result<node::Config> NewHomeOptions::applied_to(node::Config config) const {
  const NewHomeOptions unset;
  for (const auto& [name, text, usual, endpoint] : {std::tuple{"--listen", listen, unset.listen, &config.peers.listen},
                                                    {"--grpc", grpc, unset.grpc, &config.api.grpc},
                                                    {"--http", http, unset.http, &config.api.http}}) {
    if (text == usual) continue;
    const auto parsed = node::Endpoint::parse(text);
    if (!parsed) return reject(Code::malformed, "{}: {}", name, parsed.error().detail);
    *endpoint = *parsed;
  }
  for (const auto& [name, texts, list] :
       {std::tuple{"--peer", peers, &config.peers.persistent}, {"--seed", seeds, &config.peers.seeds}}) {
    for (const std::string& text : texts) {
      const auto peer = node::NamedPeer::parse(text);
      if (!peer) return reject(Code::malformed, "{}: {}", name, peer.error().detail);
      std::erase_if(*list, [&](const node::NamedPeer& known) { return known.node_id == peer->node_id; });
      list->push_back(*peer);
    }
  }
  return config;
}

Verdict check_home_unused(const node::Home& home) {
  for (const auto& path :
       {home.genesis_file(), home.config_file(), home.node_key_file(), home.signing_key_file(), home.data_folder()}) {
    if (std::filesystem::exists(path)) {
      return reject(Code::already_done, "{} exists, and nothing was changed: run that node, or choose another --home",
                    path.string());
    }
  }
  return {};
}

Verdict write_follower_home(const NewHomeOptions& options, const node::Config& config) {
  const auto genesis = node::read_genesis_file(options.genesis_file);
  CROSSCHECK_TRY(genesis);
  CROSSCHECK_TRY(contracts::genesis_state(*genesis));
  if (config.peers.persistent.empty() && config.peers.seeds.empty()) {
    progress("With no --peer or --seed, this node gets blocks only from nodes that call it");
  }
  CROSSCHECK_TRY(node::write_secret_file(options.home.node_key_file(), NodeKey().seed));
  CROSSCHECK_TRY(node::write_config(options.home, config));
  return node::write_genesis(options.home, *genesis);
}

Result<Report> home_report(const node::Home& home, const node::Config& config, std::string_view about) {
  const auto genesis = node::read_genesis(home);
  CROSSCHECK_TRY(genesis);
  const auto seed = node::read_secret_file(home.node_key_file());
  CROSSCHECK_TRY(seed);
  if (seed->size() != NodeKey().seed.size()) {
    return reject(Code::file_error, "{} must hold 32 bytes, as hex", home.node_key_file().string());
  }
  const Bytes node_id = NodeKey{*seed}.node_id();
  const std::string peer = node::NamedPeer{node_id, config.peers.listen}.text();
  return Report{
      {{"home", home.root.string()},
       {"chain_id", genesis->chain_id()},
       {"genesis", home.genesis_file().string()},
       {"node_id", to_hex(node_id)},
       {"peer", peer},
       {"grpc", config.api.grpc.text()}},
      fmt::format("{}\n{}\nStart it with: crosscheck node --home {}\n",
                  table({{"Chain", genesis->chain_id()}, {"Genesis", home.genesis_file()}, {"Peer address", peer}}),
                  about, home.root.string())};
}

}  // namespace crosscheck::cli
