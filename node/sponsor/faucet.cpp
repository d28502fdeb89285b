#include "node/sponsor/faucet.h"

#include <future>

#include "contracts/tables.h"
#include "contracts/views.h"
#include "core/address.h"
#include "core/transaction.h"
#include "node/sponsor/sponsor_key.h"

namespace crosscheck::node {

Verdict Faucet::check_open(const contracts::StateReader& state) const {
  if (!is_for_testing(contracts::chain_of(state).chain_id())) {
    return reject(Code::not_allowed, "only a devnet or testnet has a faucet: ask someone to send you tokens");
  }
  if (Amount{contracts::tables::accounts.get(state, key_.address()).balance()} < reveal_reserve + grant) {
    return reject(Code::unfunded, "this node's faucet is empty: try another node, or have its operator fund {}",
                  to_text(key_.address()));
  }
  return {};
}

Verdict Faucet::book(const Grant& wanted, Amount balance) {
  using std::chrono::hours;
  using std::chrono::minutes;
  const std::scoped_lock lock(mutex_);
  while (!grants_.empty() && wanted.time - grants_.front().time >= hours(1)) grants_.pop_front();
  if (const auto earlier = std::ranges::find(grants_, wanted.recipient, &Grant::recipient); earlier != grants_.end()) {
    return reject(Code::busy, "the faucet gives to an address once an hour: try again in {} minutes",
                  std::chrono::ceil<minutes>(earlier->time + hours(1) - wanted.time).count());
  }
  if (!wanted.caller.empty() && std::ranges::count(grants_, wanted.caller, &Grant::caller) >= grants_per_caller_hour) {
    return reject(Code::busy, "the faucet gives one caller {} grants an hour: try again later", grants_per_caller_hour);
  }
  const auto is_recent = [&](const Grant& booked) { return wanted.time - booked.time < minutes(1); };
  const auto recent = static_cast<size_t>(std::ranges::count_if(grants_, is_recent));
  if (recent >= grants_per_minute) {
    return reject(Code::busy, "the faucet gives {} grants a minute: try again in a minute", grants_per_minute);
  }
  // The balance may not show the recent ones yet.
  if (balance < reveal_reserve + grant * (recent + 1)) {
    return reject(Code::busy, "the faucet is nearly empty: try again in a minute, or try another node");
  }
  grants_.push_back(wanted);
  return {};
}

Result<v1::RequestTokensResponse> Faucet::request(const contracts::StateReader& state, ByteView address,
                                                  std::string caller, Time now) {
  CROSSCHECK_TRY(check_open(state));
  const auto recipient = Address::parse(address);
  if (!recipient || !is_public_key(*recipient))
    return reject(Code::malformed, "an address is a public key of 32 bytes");
  if (const Amount balance{contracts::tables::accounts.get(state, *recipient).balance()}; balance >= grant) {
    return reject(Code::already_done, "the address holds {} tokens, and the faucet gives only to those with under {}",
                  balance.text(), grant.text());
  }
  if (submitter_->status().catching_up) return reject(Code::busy, "the node is catching up: try again shortly");
  CROSSCHECK_TRY(
      book({now, *recipient, std::move(caller)}, {contracts::tables::accounts.get(state, key_.address()).balance()}));

  v1::Message message;
  message.mutable_send()->set_recipient(recipient->str());
  message.mutable_send()->set_amount(grant.units);
  const v1::Chain chain = contracts::chain_of(state);
  v1::RequestTokensResponse response;
  *response.mutable_transaction() = sign_as_sponsor(
      key_, chain, std::move(message), contracts::height_of(state) + chain.parameters().transaction_lifetime() / 2);

  const auto judged = std::make_shared<std::promise<SubmitResult>>();
  auto judgement = judged->get_future();
  submitter_->submit({response.transaction()},
                     [judged](const std::vector<SubmitResult>& results) { judged->set_value(results.front()); });
  // A node that halts meanwhile never answers. The caller's own Submit then learns what became of the grant.
  if (judgement.wait_for(std::chrono::seconds(2)) == std::future_status::ready) {
    if (const Verdict verdict = judgement.get().verdict; !verdict) {
      const std::scoped_lock lock(mutex_);
      std::erase_if(grants_, [&](const Grant& booked) { return booked.recipient == *recipient; });
      return std::unexpected(verdict.error());
    }
  }
  response.set_id(transaction_id(response.transaction().body()).str());
  response.set_amount(grant.units);
  return response;
}

}  // namespace crosscheck::node
