#include "cli/signing_limits.h"

#include "core/transaction.h"

namespace crosscheck::cli {
namespace {

class LimitedNode final : public client::NodeApi {
 public:
  LimitedNode(std::unique_ptr<NodeApi> node, SigningLimits limits)
      : node_(std::move(node)), limits_(std::move(limits)) {}

  Verdict invoke(const char* path, const Message& request, Message& response) override {
    if (const auto* batch = dynamic_cast<const v1::SubmitRequest*>(&request)) CROSSCHECK_TRY(limits_.check(*batch));
    CROSSCHECK_TRY(node_->invoke(path, request, response));
    const auto* terms = dynamic_cast<const v1::GetChainResponse*>(&response);
    return terms == nullptr ? Verdict() : limits_.check(*terms);
  }

 private:
  std::unique_ptr<NodeApi> node_;
  SigningLimits limits_;
};

}  // namespace

Result<SigningLimits> SigningLimits::of(const node::Home& home) {
  SigningLimits limits;
  if (std::filesystem::exists(home.genesis_file())) {
    const auto genesis = node::read_genesis(home);
    CROSSCHECK_TRY(genesis);
    limits.chain_id_ = genesis->chain_id();
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment
  if (const char* const given = std::getenv("CROSSCHECK_MAX_FEE"); given != nullptr && *given != '\0') {
    const auto fee = Amount::parse(given);
    if (!fee) return reject(fee.error().code, "CROSSCHECK_MAX_FEE: {}", fee.error().detail);
    limits.max_fee_ = *fee;
  }
  return limits;
}

Verdict SigningLimits::check(const v1::GetChainResponse& terms) const {
  if (!chain_id_.empty() && terms.chain_id() != chain_id_) {
    return reject(Code::not_allowed, "this is a home of the chain {}, and signs for no {:?}: check --home and --node",
                  chain_id_, terms.chain_id().substr(0, 80));
  }
  // Working out a fee from more could overflow.
  if (std::max(terms.parameters().base_fee(), terms.parameters().unit_fee()) > Amount::tokens(1'000'000).units) {
    return reject(Code::out_of_range, "these terms ask for a fee of over a million tokens: get them from another node");
  }
  return {};
}

Verdict SigningLimits::check(const v1::SubmitRequest& batch) const {
  for (const v1::Transaction& wire : batch.transactions()) {
    const auto transaction = Transaction::decode(wire);
    CROSSCHECK_TRY(transaction);
    if (const Amount fee{transaction->body().fee()}; fee > max_fee_) {
      return reject(Code::out_of_range,
                    "the node asks a fee of {}, and the most is {}: try another node, or set CROSSCHECK_MAX_FEE",
                    fee.text(), max_fee_.text());
    }
  }
  return {};
}

Result<std::unique_ptr<client::NodeApi>> within_signing_limits(Result<std::unique_ptr<client::NodeApi>> node,
                                                               const node::Home& home) {
  CROSSCHECK_TRY(node);
  auto limits = SigningLimits::of(home);
  CROSSCHECK_TRY(limits);
  return std::make_unique<LimitedNode>(std::move(*node), std::move(*limits));
}

}  // namespace crosscheck::cli
