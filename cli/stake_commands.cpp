#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/sending_options.h"
#include "client/drafts.h"
#include "client/queries.h"
#include "contracts/commitments.h"
#include "contracts/scoring/rules.h"
#include "contracts/stake_means.h"
#include "crosscheck/v1/sponsor.pb.h"

namespace crosscheck::cli {
namespace {

struct StakeOptions : SigningOptions {
  std::string amount;
  bool reveal = false;
  bool wait = false;
  bool keep_opening = false;
  bool dry_run = false;
};

/// A stake that is committed stands, so a node that will not take its opening is no failure.
bool hand_over_opening(const Signing& signing, uint64_t cycle, Amount amount) {
  v1::HoldOpeningRequest request;
  *request.mutable_opening() = contracts::stake_opening(signing.key, signing.chain.chain_id(), cycle, amount);
  const auto held = signing.node->call(request);
  if (!held) progress("The node will not reveal it for you: {}", held.error().detail);
  return held.has_value();
}

Result<Report> commit_stake(const Signing& signing, Amount amount, bool hands_over) {
  const v1::Cycle cycle = running_cycles(signing.chain).back();
  const auto before = client::account_of(*signing.node, signing.key.address());
  CROSSCHECK_TRY(before);
  CROSSCHECK_TRY(contracts::check_stake_means(before->account(), amount));
  const auto final =
      signing.send(client::commit_stake_message(signing.key, signing.chain.chain_id(), cycle.number(), amount));
  CROSSCHECK_TRY(final);

  Report report =
      final_report(*final, fmt::format("Committed a stake of {} to cycle {}", amount.text(), cycle.number()));
  if (before->votes_this_cycle() < scoring::min_row_votes) {
    report.text +=
        fmt::format("A stake earns only with {} new votes in its cycle, and you have {}: vote by {}.\n",
                    scoring::min_row_votes, before->votes_this_cycle(), deadline_text(signing.chain, cycle.deadline()));
  }
  const bool is_held = hands_over && hand_over_opening(signing, cycle.number(), amount);
  report.text += is_held ? fmt::format("The node will reveal it after {}. `crosscheck rewards --wait` follows it.\n",
                                       deadline_text(signing.chain, cycle.deadline()))
                         : fmt::format("Next, {}.\nWith --wait, that command waits for the moment by itself.\n",
                                       when_to_reveal(signing.chain, cycle));
  report.json.insert({{"cycle", cycle.number()},
                      {"amount", amount.text()},
                      {"node_reveals", is_held},
                      {"reveal_from", cycle.deadline() + 1},
                      {"reveal_until", reveal_deadline(cycle)}});
  return report;
}

struct SealedStake {
  v1::Cycle cycle;
  Bytes commitment;
};

/// The oldest stake that can be revealed, now or later.
Result<SealedStake> find_sealed_stake(const Signing& signing) {
  auto absent = reject(Code::not_found, "this key has no stake to reveal: commit one with `crosscheck stake AMOUNT`");
  const auto stakes = recent_stakes(*signing.node, signing.chain, signing.key.address());
  CROSSCHECK_TRY(stakes);
  for (const auto& [cycle, part] : *stakes) {
    if (part.participant().revealed()) {
      absent = reject(Code::already_done, "the stake in cycle {} is revealed already: nothing is left to do",
                      cycle.number());
    } else if (cycle.stage() == v1::STAGE_VOTING || cycle.stage() == v1::STAGE_REVEAL) {
      return SealedStake{cycle, part.participant().commitment()};
    } else {
      absent = reject(Code::too_late, "the reveal stage of cycle {} is over; nothing was locked, so stake anew",
                      cycle.number());
    }
  }
  return absent;
}

Result<Report> reveal_stake(const Signing& signing, const SealedStake& sealed, bool may_wait) {
  const v1::Cycle& cycle = sealed.cycle;
  const auto opening =
      contracts::recover_stake_opening(signing.key, signing.chain.chain_id(), cycle.number(), sealed.commitment);
  if (!opening) return reject(Code::wrong_secret, "another wallet made this commitment: reveal it from there");
  if (cycle.stage() == v1::STAGE_VOTING) {
    if (!may_wait) {
      return reject(Code::wrong_stage, "cycle {} is still voting: {}; or add --wait", cycle.number(),
                    when_to_reveal(signing.chain, cycle));
    }
    progress("Waiting to reveal after {}", deadline_text(signing.chain, cycle.deadline()));
    CROSSCHECK_TRY(client::wait_for_height(*signing.node, {cycle.deadline()}));
  }
  const auto final = signing.send(client::reveal_stake_message(*opening));
  // A node that holds the opening may get there first.
  if (!final && final.error().code != Code::already_done) return std::unexpected(final.error());
  const auto participant = client::participant_of(*signing.node, cycle.number(), signing.key.address());
  CROSSCHECK_TRY(participant);

  const std::string amount = Amount{opening->amount()}.text();
  const std::string what = fmt::format("Revealed a stake of {} in cycle {}", amount, cycle.number());
  Report report = final ? final_report(*final, what) : Report{{{"tx", nullptr}, {"height", nullptr}}, what + '\n'};
  report.text +=
      participant->has_row()
          ? "Your votes will be graded, and any reward reaches your balance by itself: see `crosscheck rewards`.\n"
          : fmt::format("It earns nothing, since you cast fewer than {} new votes in that cycle.\n",
                        scoring::min_row_votes);
  report.text += "The stake stays locked for later cycles, until you run `crosscheck unstake`.\n";
  report.json.insert({{"cycle", cycle.number()}, {"amount", amount}, {"in_matrix", participant->has_row()}});
  return report;
}

Result<Report> run_reveal(const StakeOptions& options) {
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  const auto sealed = find_sealed_stake(*signing);
  CROSSCHECK_TRY(sealed);
  return reveal_stake(*signing, *sealed, options.wait);
}

Result<Report> try_commit(const StakeOptions& options, Amount amount) {
  const auto inquiry = AccountOptions{options}.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto account = client::account_of(*inquiry->node, inquiry->owner);
  CROSSCHECK_TRY(account);
  CROSSCHECK_TRY(contracts::check_stake_means(account->account(), amount));
  const auto chain = inquiry->node->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  SendingOptions trial{options};
  trial.dry_run = true;
  return trial.hold_back([&](const SecretKey& key) {
    return std::vector<client::Draft>{
        {&key, {client::commit_stake_message(key, chain->chain_id(), chain->voting_cycle(), amount)}}};
  });
}

Result<Report> run_commit(const StakeOptions& options) {
  if (options.amount.empty()) return reject(Code::malformed, "give an amount to stake, or --reveal");
  const auto amount = Amount::parse(options.amount);
  CROSSCHECK_TRY(amount);
  CROSSCHECK_TRY(contracts::check_stake_amount(*amount));
  if (options.dry_run) return try_commit(options, *amount);
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  auto committed = commit_stake(*signing, *amount, !options.wait && !options.keep_opening);
  if (!committed || !options.wait) return committed;
  const v1::Cycle cycle = running_cycles(signing->chain).back();
  const auto participant = client::participant_of(*signing->node, cycle.number(), signing->key.address());
  CROSSCHECK_TRY(participant);
  progress("Committed. If this is interrupted, {}", when_to_reveal(signing->chain, cycle));
  return reveal_stake(*signing, {cycle, participant->commitment()}, true);
}

Result<Report> run_unstake(const SendingOptions& options) {
  if (options.holds_back()) return options.hold_back(client::unbond_message(v1::ROLE_STAKER, {}));
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  const auto before = client::account_of(*signing->node, signing->key.address());
  CROSSCHECK_TRY(before);
  if (const v1::Deposit& stake = before->account().stake(); stake.amount() == 0) {
    if (stake.leaving() == 0) return reject(Code::not_found, "this key has no stake locked: check --key");
    return reject(Code::already_done, "the stake is on its way already, and returns at {}",
                  deadline_text(signing->chain, stake.release_height()));
  }
  const auto final = signing->send(client::unbond_message(v1::ROLE_STAKER, {}));
  CROSSCHECK_TRY(final);
  const auto after = client::account_of(*signing->node, signing->key.address());
  CROSSCHECK_TRY(after);

  const std::string amount = Amount{before->account().stake().amount()}.text();
  const uint64_t release_height = after->account().stake().release_height();
  Report report = final_report(*final, fmt::format("Withdrew a stake of {}", amount));
  report.text += fmt::format("It returns to your balance at {}.\n", deadline_text(signing->chain, release_height));
  report.json.insert({{"amount", amount}, {"release_height", release_height}});
  return report;
}

}  // namespace

void add_stake_commands(Command program) {
  auto stake = program.add({"stake", "Stake on your votes while a cycle is voting; the node reveals it for you",
                            "crosscheck stake 5\ncrosscheck stake 5 --keep-opening\ncrosscheck stake --reveal"});
  auto& options = with_options<StakeOptions>(stake);
  const Option amount = stake.option("amount", options.amount, "1 to 5 tokens, in steps of 0.01");
  Option reveal = stake.flag("--reveal", options.reveal, "Reveal the stake that this key committed");
  reveal.excludes(amount);
  stake.flag("--dry-run", options.dry_run, "Say whether the commitment would succeed, and its fee; send nothing")
      .excludes(reveal);
  stake.flag("--wait", options.wait, "Keep running until voting ends, and reveal then");
  stake.flag("--keep-opening", options.keep_opening, "Tell the node nothing; you must then reveal it yourself");
  stake.run([&options] { return options.reveal ? run_reveal(options) : run_commit(options); });

  auto unstake = program.add({"unstake", "Withdraw your locked stake", "crosscheck unstake --key alice"});
  unstake.run([&signer = with_options<SendingOptions>(unstake)] { return run_unstake(signer); });
}

}  // namespace crosscheck::cli
