#pragma once

#include "cli/command.h"
#include "client/sending.h"
#include "core/keys.h"
#include "node/config.h"

/// The options that many commands share. A command's own options struct derives from one of these.
namespace crosscheck::cli {

/// --home
struct HomeOptions {
  node::Home home;

  void declare(Command& command);
};

/// --home and --node
struct NodeOptions : HomeOptions {
  std::string address;

  void declare(Command& command);
  /// --node, or else the node that the home's config describes, or else the default port on this machine.
  Result<std::unique_ptr<client::NodeApi>> connect() const;
  /// The same, with the home's token for the methods that need it.
  Result<std::unique_ptr<client::NodeApi>> connect_as_operator() const;
};

/// A node that has answered, and the key to sign with.
struct Signing {
  std::unique_ptr<client::NodeApi> node;
  SecretKey key;
  /// As it stood once the key was unlocked.
  v1::GetChainResponse chain;

  /// Returns once all are final. Interrupted, it names the transaction that may still become so.
  Result<client::Final> send(std::span<const client::Draft> drafts) const;
  Result<client::Final> send(v1::Message message) const;
};

/// --home, --node, --key and --passphrase-file
struct SigningOptions : NodeOptions {
  std::string key_name;
  std::filesystem::path passphrase_file;

  void declare(Command& command);
  /// --key, or else the home's only key, or else its key `dev`.
  Result<std::string> chosen_key() const;
  /// Asks at the terminal for a passphrase that is needed and that no file gives.
  Result<SecretKey> unlock() const;
  Result<Signing> open() const;
};

/// An account to ask about, and the node to ask.
struct Inquiry {
  Address owner;
  std::unique_ptr<client::NodeApi> node;
};

/// SigningOptions, and an address to look up.
struct AccountOptions : SigningOptions {
  std::string owner;

  void declare(Command& command);
  Result<Inquiry> inquire() const;
  /// The address given, or else that of the chosen key.
  Result<Address> address_of_owner() const;
};

Option declare_passphrase_file(Command& command, std::filesystem::path& file);

/// Keeps an options struct for the command, and declares the options that its declare() names.
template <class Options>
Options& with_options(Command& command) {
  auto& options = command.keep<Options>();
  options.declare(command);
  return options;
}

}  // namespace crosscheck::cli
