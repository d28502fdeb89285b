#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/producer_commands.h"
#include "cli/sending_options.h"
#include "client/drafts.h"
#include "client/queries.h"
#include "contracts/accounts.h"
#include "core/address.h"

namespace crosscheck::cli {
namespace {

constexpr std::array bondable_roles{v1::ROLE_SOLVER, v1::ROLE_VALIDATOR, v1::ROLE_ATTESTER, v1::ROLE_PRODUCER};

struct BondOptions : SendingOptions {
  std::string role_name;
  std::string amount;

  void declare(Command& command) {
    std::vector<std::string> names;
    std::ranges::transform(bondable_roles, std::back_inserter(names), words<v1::Role>);
    command.option("role", role_name, "What the bond is for").required().one_of(names);
    SendingOptions::declare(command);
  }
  v1::Role role() const { return *std::ranges::find(bondable_roles, role_name, words<v1::Role>); }
};

Result<Report> raise_bond(const BondOptions& options) {
  const auto target = Amount::parse(options.amount);
  CROSSCHECK_TRY(target);
  if (options.holds_back() && options.role() == v1::ROLE_PRODUCER) {
    return reject(Code::not_allowed,
                  "a producer's bond needs its node's signing key: leave out --dry-run and --sign-only");
  }
  if (options.holds_back()) return options.hold_back(client::bond_message(options.role(), *target));
  if (options.role() == v1::ROLE_PRODUCER) return bond_producer(options, *target);
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  const auto final = signing->send(client::bond_message(options.role(), *target));
  if (!final && final.error().code == Code::already_done) {
    return Report{{{"tx", nullptr}, {"height", signing->chain.height()}}, "Nothing to do: " + final.error().detail};
  }
  CROSSCHECK_TRY(final);
  Report report = final_report(*final, fmt::format("The {} bond is at least {}", options.role_name, target->text()));
  if (options.role() == v1::ROLE_ATTESTER) {
    report.text += "You can now be drawn for a committee, and silence is fined: keep `crosscheck attester` running.\n";
  }
  return report;
}

Result<Report> lower_bond(const BondOptions& options) {
  const auto keep = Amount::parse(options.amount);
  CROSSCHECK_TRY(keep);
  if (options.holds_back()) {
    if (options.role() == v1::ROLE_PRODUCER && options.key_name.empty()) {
      return reject(Code::not_found, "name the key that holds the producer's bond with --key");
    }
    return options.hold_back(client::unbond_message(options.role(), *keep));
  }
  const auto signing = options.role() == v1::ROLE_PRODUCER ? open_as_producer(options) : options.open();
  CROSSCHECK_TRY(signing);
  const auto before = client::account_of(*signing->node, signing->key.address());
  CROSSCHECK_TRY(before);
  const v1::Deposit& bond = contracts::deposit_of(before->account(), options.role());
  const Amount target = std::max(*keep, Amount{bond.at_risk()});
  if (bond.at_risk() > 0 && bond.at_risk() == bond.amount()) {
    return reject(Code::not_allowed, "the whole {} bond is at risk until its round ends: try again then",
                  options.role_name);
  }
  const auto final = signing->send(client::unbond_message(options.role(), target));
  CROSSCHECK_TRY(final);
  const auto after = client::account_of(*signing->node, signing->key.address());
  CROSSCHECK_TRY(after);

  const uint64_t release_height = contracts::deposit_of(after->account(), options.role()).release_height();
  Report report = final_report(*final, fmt::format("The {} bond is now {}", options.role_name, target.text()));
  if (target > *keep) report.text += "That much is at risk until its round ends.\n";
  report.text += release_height == 0
                     ? "What was freed is back in your balance.\n"
                     : fmt::format("What was freed returns at {}.\n", deadline_text(signing->chain, release_height));
  const v1::ProducerKey& producer = after->producer_key();
  if (options.role() == v1::ROLE_PRODUCER && producer.status() == v1::PRODUCER_STATUS_LEFT &&
      producer.chosen_until() > after->height()) {
    report.text += fmt::format("Keep the node running: it signs until {}.\n",
                               deadline_text(signing->chain, producer.chosen_until()));
  }
  report.json.insert({{"bond", target.text()}, {"release_height", std::max(release_height, final->height.value)}});
  return report;
}

Result<Report> show_bonds(const AccountOptions& options) {
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto& [owner, node] = *inquiry;
  const auto answer = client::account_of(*node, owner);
  CROSSCHECK_TRY(answer);

  boost::json::array bonds;
  std::vector<std::vector<std::string>> rows{{"Role", "Locked", "At risk", "Leaving"}};
  for (const v1::Role role : contracts::roles) {
    const v1::Deposit& bond = contracts::deposit_of(answer->account(), role);
    const auto& row = rows.emplace_back(std::vector{words(role), Amount{bond.amount()}.text(),
                                                    Amount{bond.at_risk()}.text(), Amount{bond.leaving()}.text()});
    bonds.push_back({{"role", row[0]}, {"locked", row[1]}, {"at_risk", row[2]}, {"leaving", row[3]}});
  }
  std::string text = table(rows);
  if (answer->account().attester().amount() > 0 && !answer->in_attester_pool()) {
    text += "This attester is out of the pool. `crosscheck bond attester AMOUNT` brings it back.\n";
  }
  text += producer_standing(*answer);
  return Report{{{"address", to_text(owner)},
                 {"bonds", bonds},
                 {"in_attester_pool", answer->in_attester_pool()},
                 {"producer_status", answer->has_producer_key() ? words(answer->producer_key().status()) : "none"},
                 {"height", answer->height()}},
                text};
}

}  // namespace

void add_bond_commands(Command program) {
  auto bond = program.add({"bond", "Raise a service's or a producer's bond to an amount",
                           "crosscheck bond attester 3000 --key alice\n"
                           "crosscheck bond producer 10000 --home mynode"});
  auto& raising = with_options<BondOptions>(bond);
  bond.option("amount", raising.amount, "What the bond is to be in all, so repeating the command adds nothing")
      .required();
  bond.run([&raising] { return raise_bond(raising); });

  auto unbond = program.add({"unbond", "Withdraw the part of a bond that is not at risk; stop its service first",
                             "crosscheck unbond solver --key alice"});
  auto& lowering = with_options<BondOptions>(unbond);
  lowering.amount = "0";
  unbond.option("--keep", lowering.amount, "Leave this much bonded").value_name("AMOUNT");
  unbond.run([&lowering] { return lower_bond(lowering); });

  auto bonds =
      program.add({"bonds", "Show an account's bonds, and what it has at risk", "crosscheck bonds --key operator"});
  bonds.run([&options = with_options<AccountOptions>(bonds)] { return show_bonds(options); });
}

}  // namespace crosscheck::cli
