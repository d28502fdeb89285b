#include "cli/commands.h"
#include "cli/options.h"
#include "cli/secret_input.h"
#include "client/wallet.h"
#include "core/address.h"
#include "core/phrase.h"

namespace crosscheck::cli {
namespace {

/// Keys need no node, but a script may give every command the same --node.
struct WalletOptions : HomeOptions {
  std::string unused_node;

  void declare(Command& command) {
    HomeOptions::declare(command);
    command.option("--node", unused_node, "").hidden();
  }
  client::Wallet wallet() const { return client::Wallet(home.keys_folder()); }
};

struct NewKeyOptions : WalletOptions {
  std::string name;
  std::filesystem::path passphrase_file;
  bool no_passphrase = false;

  void declare(Command& command) {
    WalletOptions::declare(command);
    command.option("name", name, "What to call the key").required();
    const Option file = declare_passphrase_file(command, passphrase_file);
    command.flag("--no-passphrase", no_passphrase, "Store the key unencrypted, for scripts").excludes(file);
  }
};

Result<Report> store_key(const NewKeyOptions& options, std::string_view phrase) {
  const auto key = key_from_phrase(phrase);
  CROSSCHECK_TRY(key);
  std::optional<std::string> passphrase;
  if (!options.no_passphrase) {
    const auto given = read_new_passphrase(options.name, options.passphrase_file);
    CROSSCHECK_TRY(given);
    passphrase = *given;
  }
  CROSSCHECK_TRY(options.wallet().add(options.name, *key, passphrase));
  const std::string address = to_text(key->address());
  return Report{{{"name", options.name}, {"address", address}},
                fmt::format("Key {} has the address {}\n", options.name, address)};
}

Result<Report> make_key(const NewKeyOptions& options) {
  CROSSCHECK_TRY(options.wallet().check_vacant(options.name));
  const std::string phrase = generate_phrase();
  auto report = store_key(options, phrase);
  CROSSCHECK_TRY(report);
  report->json["phrase"] = phrase;
  report->text += fmt::format(
      "\nWrite down this recovery phrase. It is shown only now, and whoever has it has the key.\n\n{}\n", phrase);
  return report;
}

Result<Report> restore_key(const NewKeyOptions& options) {
  CROSSCHECK_TRY(options.wallet().check_vacant(options.name));
  const auto phrase = read_phrase();
  CROSSCHECK_TRY(phrase);
  return store_key(options, *phrase);
}

/// One damaged file does not hide the other keys.
Result<Report> list_keys(const WalletOptions& options) {
  boost::json::array keys;
  std::vector<std::vector<std::string>> rows;
  for (const std::string& name : options.wallet().names()) {
    if (const auto key = options.wallet().find(name)) {
      keys.push_back({{"name", name}, {"address", to_text(key->address)}, {"encrypted", key->encrypted}});
      rows.push_back({name, to_text(key->address), key->encrypted ? "encrypted" : "no passphrase"});
    } else {
      progress("{}", key.error().detail);
    }
  }
  return Report{{{"keys", keys}},
                rows.empty() ? "No keys yet. Make one with `crosscheck keys new NAME`." : table(rows)};
}

}  // namespace

void add_key_commands(Command program) {
  auto keys = program.add({"keys", "Make, restore and list your keys", "crosscheck keys new alice"});

  auto make = keys.add({"new", "Make a key and show its recovery phrase", "crosscheck keys new alice"});
  make.run([&options = with_options<NewKeyOptions>(make)] { return make_key(options); });

  auto restore = keys.add({"restore", "Restore a key from the recovery phrase on standard input",
                           "crosscheck keys restore alice\ncrosscheck keys restore bot --no-passphrase < phrase.txt"});
  restore.run([&options = with_options<NewKeyOptions>(restore)] { return restore_key(options); });

  auto list = keys.add({"list", "List the keys and their addresses", "crosscheck keys list"});
  list.run([&options = with_options<WalletOptions>(list)] { return list_keys(options); });
}

}  // namespace crosscheck::cli
