#pragma once

#include "cli/options.h"

/// What `init` and `join` share.
namespace crosscheck::cli {

/// --home, --peer, --seed, --listen, --grpc and --http. Each command declares its own --genesis.
struct NewHomeOptions : HomeOptions {
  std::filesystem::path genesis_file;
  std::vector<std::string> peers;
  std::vector<std::string> seeds;
  std::string listen = node::Config().peers.listen.text();
  std::string grpc = node::Config().api.grpc.text();
  std::string http = node::Config().api.http.text();

  void declare(Command& command);
  /// An option that is left at its default changes nothing.
  Result<node::Config> applied_to(node::Config config) const;
};

/// A home that has only a wallet so far is welcome.
Verdict check_home_unused(const node::Home& home);
/// For the chain of the options' genesis file.
Verdict write_follower_home(const NewHomeOptions& options, const node::Config& config);
Result<Report> home_report(const node::Home& home, const node::Config& config, std::string_view about);

}  // namespace crosscheck::cli
