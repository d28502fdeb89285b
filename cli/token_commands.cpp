#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/sending_options.h"
#include "cli/verifying.h"
#include "cli/voter_standing.h"
#include "client/drafts.h"
#include "client/queries.h"
#include "core/address.h"
#include "crosscheck/v1/sponsor.pb.h"

namespace crosscheck::cli {
namespace {

struct SendOptions : SendingOptions {
  std::string recipient;
  std::string amount;
};

Result<Report> send_tokens(const SendOptions& options) {
  const auto recipient = parse_address(options.recipient);
  CROSSCHECK_TRY(recipient);
  const auto amount = Amount::parse(options.amount);
  CROSSCHECK_TRY(amount);
  if (options.holds_back()) return options.hold_back(client::send_message(*recipient, *amount));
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

Result<Report> show_account(const AccountOptions& options) {
  auto report = show_balance(options, Verifying());
  CROSSCHECK_TRY(report);
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto& [owner, node] = *inquiry;
  const auto answer = client::account_of(*node, owner);
  CROSSCHECK_TRY(answer);
  const auto chain = node->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  auto standing = voter_standing(*node, *chain, owner);
  CROSSCHECK_TRY(standing);
  const uint32_t votes = answer->account().voter().votes();
  report->json.insert({{"votes", votes}, {"voter", standing->json}});
  // In place of the address, which the balance has given.
  standing->rows.front() = {"Voted on", counted(votes, "pair") + " in all"};
  report->text += '\n' + table(standing->rows);
  return report;
}

Result<Report> request_tokens(const AccountOptions& options) {
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto& [owner, node] = *inquiry;
  v1::RequestTokensRequest request;
  request.set_address(owner.str());
  const auto grant = node->call(request);
  CROSSCHECK_TRY(grant);
  v1::SubmitRequest waiting;
  *waiting.add_transactions() = grant->transaction();
  const Result<client::Final> final = client::deliver(*node, std::move(waiting)).front();
  CROSSCHECK_TRY(final);
  const std::string amount = Amount{grant->amount()}.text();
  Report report = final_report(*final, fmt::format("The faucet sent {} tokens to {}", amount, to_text(owner)));
  report.json.insert({{"amount", amount}, {"address", to_text(owner)}});
  return report;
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

  auto account =
      program.add({"account", "Show an account's tokens, its votes and its next step", "crosscheck account xc1..."});
  account.run([&options = with_options<AccountOptions>(account)] { return show_account(options); });

  auto faucet = program.add(
      {"faucet", "Get free tokens on a devnet or testnet", "crosscheck faucet xc1...\ncrosscheck faucet --key alice"});
  faucet.run([&options = with_options<AccountOptions>(faucet)] { return request_tokens(options); });
}

}  // namespace crosscheck::cli
