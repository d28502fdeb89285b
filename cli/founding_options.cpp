#include "cli/founding_options.h"

#include "cli/secret_input.h"
#include "core/address.h"
#include "core/phrase.h"

namespace crosscheck::cli {

std::string PhrasedFounder::disclose(boost::json::object& json) const {
  json["phrases"] = {{dev_key_name, dev_phrase}, {operator_key_name, operator_phrase}};
  json["encrypted"] = founder.passphrase.has_value();
  json["address"] = to_text(founder.dev_key.address());
  return fmt::format(
      "Its keys {0} and {1} hold {2} tokens each, and {3}.\n"
      "Write down their recovery phrases. They are shown only now, and whoever has one has the key.\n\n"
      "{0}: {4}\n{1}: {5}\n",
      dev_key_name, operator_key_name, founding_balance.text(),
      founder.passphrase ? "are encrypted" : "have no passphrase", dev_phrase, operator_phrase);
}

void FoundingOptions::declare(Command& command) {
  NewHomeOptions::declare(command);
  const Option file = declare_passphrase_file(command, passphrase_file);
  command.flag("--no-passphrase", no_passphrase, "Store a new chain's keys unencrypted, as a devnet does")
      .excludes(file);
}

Result<PhrasedFounder> FoundingOptions::make_founder(std::string_view chain_id) const {
  PhrasedFounder made{.dev_phrase = generate_phrase(), .operator_phrase = generate_phrase()};
  made.founder.dev_key = key_from_phrase(made.dev_phrase).value();
  made.founder.operator_key = key_from_phrase(made.operator_phrase).value();
  // Only a devnet's keys are left in the clear without being asked.
  if (!no_passphrase && (!chain_id.starts_with("devnet-") || !passphrase_file.empty())) {
    const auto passphrase =
        read_new_passphrase(fmt::format("{} and {}", dev_key_name, operator_key_name), passphrase_file);
    CROSSCHECK_TRY(passphrase);
    made.founder.passphrase = *passphrase;
  }
  return made;
}

}  // namespace crosscheck::cli
