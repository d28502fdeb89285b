#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/verifying.h"
#include "client/drafts.h"
#include "client/queries.h"
#include "core/address.h"

namespace crosscheck::cli {
namespace {

struct SendOptions : SigningOptions {
  std::string recipient;
  std::string amount;
};

Result<Report> send_tokens(const SendOptions& options) {
  const auto recipient = parse_address(options.recipient);
  CROSSCHECK_TRY(recipient);
  const auto amount = Amount::parse(options.amount);
  CROSSCHECK_TRY(amount);
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  const auto final = signing->send(client::send_message(*recipient, *amount));
  CROSSCHECK_TRY(final);
  const std::string fee = Amount{final->receipt.fee()}.text();
  Report report =
      final_report(*final, fmt::format("Sent {} to {}, for a fee of {}", amount->text(), to_text(*recipient), fee));
  report.json["fee"] = fee;
  return report;
}

Result<Report> show_balance(const AccountOptions& options, const Verifying& verifying) {
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto& [owner, node] = *inquiry;
  v1::GetAccountRequest request;
  request.set_address(owner.str());
  const auto answer = verifying.ask(options.home, *node, request);
  CROSSCHECK_TRY(answer);

  const v1::Account& account = answer->account();
  const Amount staked{account.stake().amount()};
  Amount bonded{account.claim_bonds()};
  Amount leaving{account.stake().leaving()};
  for (const v1::Deposit& bond : {account.solver(), account.validator(), account.attester(), account.producer()}) {
    bonded += {bond.amount()};
    leaving += {bond.leaving()};
  }
  const std::string balance = Amount{account.balance()}.text();
  std::vector<std::vector<std::string>> rows{{"Address", to_text(owner)}, {"Balance", balance}};
  for (const auto& [label, amount] : {std::pair{"Staked", staked}, {"Bonded", bonded}, {"Leaving", leaving}}) {
    if (amount != Amount{}) rows.push_back({label, amount.text()});
  }
  return Report{{{"balance", balance},
                 {"staked", staked.text()},
                 {"bonded", bonded.text()},
                 {"leaving", leaving.text()},
                 {"address", to_text(owner)},
                 {"height", answer->height()}},
                table(rows)};
}

}  // namespace

void add_token_commands(Command program) {
  auto send = program.add({"send", "Send tokens", "crosscheck send xc1... 2.5 --key alice"});
  auto& sending = with_options<SendOptions>(send);
  send.option("address", sending.recipient, "Who gets them").required();
  send.option("amount", sending.amount, "In tokens, with up to six decimals").required();
  send.run([&sending] { return send_tokens(sending); });

  auto balance =
      program.add({"balance", "Show an account's tokens", "crosscheck balance xc1...\ncrosscheck balance --key alice"});
  auto& asking = with_options<AccountOptions>(balance);
  auto& verifying = with_options<Verifying>(balance);
  balance.run([&asking, &verifying] { return verifying.marked(show_balance(asking, verifying)); });
}

}  // namespace crosscheck::cli
