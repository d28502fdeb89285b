#include "cli/producer_commands.h"

#include <numeric>

#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "client/queries.h"
#include "client/wallet.h"
#include "contracts/genesis.h"
#include "contracts/producers/governance.h"
#include "contracts/producers/roster.h"
#include "core/address.h"
#include "core/block.h"

namespace crosscheck::cli {
namespace {

using ProducerList = google::protobuf::RepeatedPtrField<v1::Producer>;

uint64_t total_power(const ProducerList& producers) {
  return std::transform_reduce(producers.begin(), producers.end(), uint64_t{0}, std::plus(),
                               std::mem_fn(&v1::Producer::power));
}

uint64_t power_of(const ProducerList& producers, ByteView key) {
  const auto found = std::ranges::find(producers, key, &v1::Producer::key);
  return found == producers.end() ? 0 : found->power();
}

std::string power_share(uint64_t power, const ProducerList& producers) {
  return fmt::format("{:.1f}%", 100.0 * static_cast<double>(power) / static_cast<double>(total_power(producers)));
}

/// A producer that does not sign holds up everyone, so its node must be ready before it bonds.
Verdict check_ready_to_produce(const node::Home& home, const Signing& signing) {
  const auto own_node = NodeOptions{{home}}.connect();
  CROSSCHECK_TRY(own_node);
  const auto status = (*own_node)->call(v1::GetStatusRequest());
  if (!status || status->chain_id() != signing.chain.chain_id()) {
    return reject(Code::unavailable, "a producer's node must be running: start it with `crosscheck node --home {}`",
                  home.root.string());
  }
  if (status->catching_up()) return reject(Code::busy, "this node is catching up: bond once it has");
  return {};
}

Result<SecretKey> signing_key_to_bond(const node::Home& home) {
  const auto existing = node::read_signing_key(home);
  CROSSCHECK_TRY(existing);
  const std::filesystem::path record = home.signing_record_file();
  const bool has_record = std::filesystem::exists(record);
  if (*existing && has_record) return **existing;
  if (*existing) {
    return reject(Code::file_error,
                  "{} is missing, so the node would sign nothing. Stop this node and every other that has its signing "
                  "key, put an empty file in that place and start it again",
                  record.string());
  }
  if (has_record && !std::filesystem::is_empty(record)) {
    return reject(Code::file_error, "{} is missing: restore it, or remove {} to make a new key",
                  home.signing_key_file().string(), record.string());
  }
  SecretKey key = SecretKey::generate();
  CROSSCHECK_TRY(node::write_signing_key(home, key));
  progress("Made the signing key {}. Back it up, and never run it on two nodes", home.signing_key_file().string());
  return key;
}

Result<Report> show_producers(const NodeOptions& options) {
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  std::map<Bytes, Bytes> accounts;
  for (const auto* list : {&chain->producers(), &chain->roster()}) {
    for (const v1::Producer& producer : *list) accounts.emplace(producer.key(), producer.account());
  }
  boost::json::array producers;
  std::vector<std::vector<std::string>> rows{{"Account", "Signing key", "Power", "Share", "Status"}};
  for (const auto& [key, account] : accounts) {
    const auto owner = Address::parse(account);
    if (!owner) return reject(Code::malformed, "the node names a producer without an account: try another");
    const Amount power{power_of(chain->producers(), key)};
    const Amount bond{power_of(chain->roster(), key)};
    const char* const status = power == Amount{} ? "waiting" : bond == Amount{} ? "leaving" : "producing";
    rows.push_back({to_text(*owner), to_hex(key).substr(0, 12), power.text(),
                    power_share(power.units, chain->producers()), status});
    producers.push_back({{"account", to_text(*owner)},
                         {"key", to_hex(key)},
                         {"power", power.text()},
                         {"bond", bond.text()},
                         {"status", status}});
  }
  return Report{{{"producers", producers}, {"epoch_end", chain->epoch_end()}, {"height", chain->height()}},
                fmt::format("{}Bonds made or withdrawn now count from {}.\n", table(rows),
                            deadline_text(*chain, chain->epoch_end() + 1))};
}

struct GovernOptions : SigningOptions {
  std::vector<std::string> settings;
  std::optional<uint64_t> upgrade_height;
  bool cancel_upgrade = false;
  bool withdraw = false;

  bool votes() const { return !settings.empty() || upgrade_height || cancel_upgrade || withdraw; }
};

/// The options with which another producer backs the same motion.
std::string motion_text(const v1::Motion& motion, const v1::Parameters& current) {
  if (motion.has_parameters()) {
    return fmt::format("--set {}", fmt::join(node::parameter_changes(current, motion.parameters()), " --set "));
  }
  const uint64_t height = motion.upgrade().height();
  return height == 0 ? "--cancel-upgrade" : fmt::format("--upgrade-height {}", height);
}

Report governance_report(const v1::GetChainResponse& chain) {
  const v1::Governance& governance = chain.governance();
  boost::json::array motions;
  std::vector<std::vector<std::string>> rows{{"Backed by", "Motion"}};
  std::set<Bytes> listed;
  for (const auto& backing : governance.backings()) {
    if (!listed.insert(backing.motion().SerializeAsString()).second) continue;
    const uint64_t power = contracts::power_behind(backing.motion(), governance, chain.producers());
    const std::string motion = motion_text(backing.motion(), chain.parameters());
    rows.push_back({power_share(power, chain.producers()), motion});
    motions.push_back({{"motion", motion}, {"power", Amount{power}.text()}});
  }
  std::string text =
      motions.empty() ? "No motion is open.\n" : table(rows) + "A motion passes with over two thirds of the power.\n";
  const v1::Upgrade& upgrade = governance.upgrade();
  if (upgrade.protocol_version() > protocol_version) {
    text += fmt::format("Nodes that do not speak protocol version {} {}.\n", upgrade.protocol_version(),
                        upgrade.height() > chain.height() ? "halt at " + deadline_text(chain, upgrade.height())
                                                          : fmt::format("halted at block {}", upgrade.height()));
  }
  return {{{"motions", motions},
           {"total_power", Amount{total_power(chain.producers())}.text()},
           {"motions_passed", governance.passed()},
           {"upgrade_height", upgrade.height()},
           {"height", chain.height()}},
          text};
}

Result<v1::Govern> govern_from(const GovernOptions& options, const v1::GetChainResponse& chain) {
  v1::Govern govern;
  govern.set_passed(chain.governance().passed());
  if (options.withdraw) return govern;
  if (options.settings.empty()) {
    if (options.cancel_upgrade && chain.governance().upgrade().height() <= chain.height()) {
      return reject(Code::not_found, "no upgrade is planned");
    }
    v1::Upgrade& upgrade = *govern.mutable_motion()->mutable_upgrade();
    upgrade.set_height(options.upgrade_height.value_or(0));
    if (options.upgrade_height) upgrade.set_protocol_version(protocol_version + 1);
    return govern;
  }
  v1::Parameters& parameters = *govern.mutable_motion()->mutable_parameters() = chain.parameters();
  for (const std::string& setting : options.settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) return reject(Code::malformed, "--set takes NAME=VALUE, such as seats=21");
    CROSSCHECK_TRY(node::set_parameter(parameters, setting.substr(0, equals), setting.substr(equals + 1)));
  }
  CROSSCHECK_TRY(contracts::check_parameters(parameters));
  if (node::parameter_changes(chain.parameters(), parameters).empty()) {
    return reject(Code::already_done, "the chain has those parameters already");
  }
  return govern;
}

Result<Report> back_motion(const GovernOptions& options) {
  const auto signing = open_as_producer(options);
  CROSSCHECK_TRY(signing);
  const auto govern = govern_from(options, signing->chain);
  CROSSCHECK_TRY(govern);
  v1::Message message;
  *message.mutable_govern() = *govern;
  const auto final = signing->send(message);
  CROSSCHECK_TRY(final);
  const auto chain = signing->node->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);

  const char* const outcome = options.withdraw                                  ? "You back no motion"
                              : chain->governance().passed() > govern->passed() ? "The motion has passed"
                                                                                : "You back the motion";
  Report report = final_report(*final, outcome);
  const Report standing = governance_report(*chain);
  report.text += standing.text;
  report.json.insert(standing.json.begin(), standing.json.end());
  return report;
}

Result<Report> run_govern(const GovernOptions& options) {
  if (options.votes()) return back_motion(options);
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  return governance_report(*chain);
}

}  // namespace

Result<Signing> open_as_producer(SigningOptions options) {
  if (!options.key_name.empty()) return options.open();
  const auto signing_key = node::read_signing_key(options.home);
  CROSSCHECK_TRY(signing_key);
  if (!*signing_key) return options.open();
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const client::Wallet wallet(options.home.keys_folder());
  for (const std::string& name : wallet.names()) {
    const auto listing = wallet.find(name);
    CROSSCHECK_TRY(listing);
    const auto answer = client::account_of(**node, listing->address);
    CROSSCHECK_TRY(answer);
    if (answer->account().producer_key() == (*signing_key)->address().view()) options.key_name = name;
  }
  return options.open();
}

Result<Report> bond_producer(const SigningOptions& options, Amount target) {
  if (!std::filesystem::exists(options.home.genesis_file())) {
    return reject(Code::not_found, "{} is not a node's home: a producer bonds from the home of the node that will sign",
                  options.home.root.string());
  }
  const auto signing = open_as_producer(options);
  CROSSCHECK_TRY(signing);
  CROSSCHECK_TRY(check_ready_to_produce(options.home, *signing));
  const auto key = signing_key_to_bond(options.home);
  CROSSCHECK_TRY(key);
  const auto final =
      signing->send(contracts::bond_producer_message(*key, signing->chain.chain_id(), signing->key.address(), target));
  CROSSCHECK_TRY(final);
  const auto chain = signing->node->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);

  Report report = final_report(*final, fmt::format("The producer bond is at least {}", target.text()));
  report.text += fmt::format("It counts by {}. Keep this node running: a long absence suspends it.\n",
                             deadline_text(*chain, chain->epoch_end() + 1));
  const uint64_t power = power_of(chain->roster(), key->address().view());
  if (power * 3 >= total_power(chain->roster()) && power > 0) {
    report.text += fmt::format("It will hold {} of the power, so the chain stops whenever this node does.\n",
                               power_share(power, chain->roster()));
  }
  report.json["signing_key"] = key->address().hex();
  return report;
}

std::string producer_standing(const v1::GetAccountResponse& account) {
  if (!account.has_producer_key()) return "";
  switch (account.producer_key().status()) {
    case v1::PRODUCER_STATUS_LISTED:
      return "";
    case v1::PRODUCER_STATUS_BANNED:
      return "This producer's key signed twice, and is banned for good.\n";
    case v1::PRODUCER_STATUS_SUSPENDED:
      return "This producer is suspended for its absence. `crosscheck bond producer AMOUNT` brings it back.\n";
    default:
      return "This producer is off the roster. `crosscheck bond producer AMOUNT` brings it back.\n";
  }
}

void add_producer_commands(Command program) {
  auto producers =
      program.add({"producers", "List who signs blocks, and who is joining or leaving", "crosscheck producers"});
  producers.run([&options = with_options<NodeOptions>(producers)] { return show_producers(options); });

  auto govern = program.add({"govern", "Show the open motions, or back one as a producer",
                             "crosscheck govern\n"
                             "crosscheck govern --set seats=21 --set base_fee=0.001\n"
                             "crosscheck govern --upgrade-height 500000"});
  auto& options = with_options<GovernOptions>(govern);
  const Option set = govern.option("--set", options.settings, "Change a parameter, written as in genesis.toml")
                         .value_name("NAME=VALUE");
  const Option upgrade =
      govern.number("--upgrade-height", options.upgrade_height, "Halt this release after that block", 1).excludes(set);
  const Option cancel = govern.flag("--cancel-upgrade", options.cancel_upgrade, "Call the planned upgrade off")
                            .excludes(set)
                            .excludes(upgrade);
  govern.flag("--withdraw", options.withdraw, "Back no motion").excludes(set).excludes(upgrade).excludes(cancel);
  govern.run([&options] { return run_govern(options); });
}

}  // namespace crosscheck::cli
