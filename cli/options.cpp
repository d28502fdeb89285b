#include "cli/options.h"

#include <algorithm>

#include "cli/founding.h"
#include "cli/home_node.h"
#include "cli/secret_input.h"
#include "cli/signing_limits.h"
#include "cli/stop_signal.h"
#include "client/grpc_node.h"
#include "client/wallet.h"
#include "core/address.h"

namespace crosscheck::cli {

void HomeOptions::declare(Command& command) {
  const char* const user_home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): no thread has started yet
  home.root = std::filesystem::path(user_home == nullptr ? "." : user_home) / ".crosscheck";
  command.option("--home", home.root, "The folder of your keys and your node").environment("CROSSCHECK_HOME");
}

void NodeOptions::declare(Command& command) {
  HomeOptions::declare(command);
  command.option("--node", address, "The node's gRPC address; by default, that of the home's node")
      .value_name("HOST:PORT")
      .environment("CROSSCHECK_NODE");
}

Result<std::unique_ptr<client::NodeApi>> NodeOptions::connect() const {
  return address.empty() ? connect_to_home(home) : client::connect(address);
}

Result<std::unique_ptr<client::NodeApi>> NodeOptions::connect_as_operator() const {
  if (!std::filesystem::exists(home.operator_token_file())) {
    return reject(Code::not_allowed, "{} has no operator.token: give the --home of a node that has been started",
                  home.root.string());
  }
  const auto token = node::read_secret_file(home.operator_token_file());
  CROSSCHECK_TRY(token);
  const client::Credentials credentials{.operator_token = to_hex(*token)};
  return address.empty() ? connect_to_home(home, "", credentials) : client::connect(address, credentials);
}

Result<client::Final> Signing::send(std::span<const client::Draft> drafts) const {
  auto final = client::send_all(*node, drafts, {.stop = stop_on_signals()});
  end_on_signals();
  return final;
}

Result<client::Final> Signing::send(v1::Message message) const {
  const client::Draft draft{&key, {std::move(message)}};
  return send({&draft, 1});
}

void AccountOptions::declare(Command& command) {
  command.option("address", owner, "By default, that of your key");
  SigningOptions::declare(command);
}

Result<Address> AccountOptions::address_of_owner() const {
  if (!owner.empty()) return parse_address(owner);
  const auto name = chosen_key();
  CROSSCHECK_TRY(name);
  const auto key = client::Wallet(home.keys_folder()).find(*name);
  CROSSCHECK_TRY(key);
  return key->address;
}

Result<Inquiry> AccountOptions::inquire() const {
  const auto address_asked = address_of_owner();
  CROSSCHECK_TRY(address_asked);
  auto node = connect();
  CROSSCHECK_TRY(node);
  return Inquiry{*address_asked, std::move(*node)};
}

Option declare_passphrase_file(Command& command, std::filesystem::path& file) {
  return command.option("--passphrase-file", file, "A file whose first line is the key's passphrase")
      .value_name("FILE");
}

void SigningOptions::declare(Command& command) {
  NodeOptions::declare(command);
  command.option("--key", key_name, "Which of the home's keys; by default its only one, or else dev")
      .value_name("NAME")
      .environment("CROSSCHECK_KEY");
  declare_passphrase_file(command, passphrase_file);
}

Result<std::string> SigningOptions::chosen_key() const {
  if (!key_name.empty()) return key_name;
  const auto names = client::Wallet(home.keys_folder()).names();
  if (names.size() == 1) return names.front();
  if (std::ranges::find(names, dev_key_name) != names.end()) return dev_key_name;
  if (names.empty()) {
    return reject(Code::not_found, "{} has no keys: check --home, or make one with `crosscheck keys new NAME`",
                  home.root.string());
  }
  return reject(Code::not_found, "choose a key with --key: {}", fmt::join(names, ", "));
}

Result<SecretKey> SigningOptions::unlock() const {
  const auto name = chosen_key();
  CROSSCHECK_TRY(name);
  const client::Wallet wallet(home.keys_folder());
  const auto listing = wallet.find(*name);
  CROSSCHECK_TRY(listing);
  const auto passphrase = listing->encrypted ? read_passphrase(*name, passphrase_file) : "";
  CROSSCHECK_TRY(passphrase);
  return wallet.unlock(*name, *passphrase);
}

Result<Signing> SigningOptions::open() const {
  auto node = within_signing_limits(connect(), home);
  CROSSCHECK_TRY(node);
  const auto key = unlock();
  CROSSCHECK_TRY(key);
  auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  return Signing{std::move(*node), *key, std::move(*chain)};
}

}  // namespace crosscheck::cli
