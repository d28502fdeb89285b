#pragma once

#include <map>
#include <set>

#include "contracts/accounts.h"
#include "contracts/execution.h"
#include "contracts/tables.h"
#include "contracts/views.h"

namespace crosscheck::testing {

inline constexpr const char* local_chain_id = "local";
inline constexpr Amount opening_balance = Amount::tokens(1'000'000);

/// The same name always gives the same key.
const SecretKey& key_of(const std::string& name);
inline const Address& address_of(const std::string& name) { return key_of(name).address(); }

/// The mainnet's amounts, with stages of a few blocks.
v1::Parameters quick_parameters();
/// Each named account has the opening balance. The one producer is "producer".
v1::Genesis local_genesis(const std::vector<std::string>& accounts,
                          const v1::Parameters& parameters = quick_parameters());

/// Reads a message from Protobuf's text format.
v1::Message message_from(const std::string& text);

/// The real contracts over a state in memory, with blocks made on demand. It checks no signatures. A copy goes its own
/// way; make one only between blocks.
class LocalChain {
 public:
  explicit LocalChain(const v1::Genesis& genesis);
  LocalChain(const LocalChain& other);

  /// With the least fee, and valid for the next block.
  v1::TransactionBody body_of(const std::string& sender, const std::vector<v1::Message>& messages) const;
  /// Adds a transaction to the next block. An error means that no block could hold it.
  Result<v1::Receipt> include(const v1::TransactionBody& body);
  Result<v1::Receipt> include(const Transaction& transaction);
  /// Adds a message to the next block. An error is a refusal or a failed receipt.
  Verdict put(const std::string& sender, const v1::Message& message);
  /// The same, and ends the block.
  Verdict send(const std::string& sender, const v1::Message& message);

  /// Returns what the block changed.
  contracts::BlockOutcome end_block();
  void skip_to(uint64_t height);
  /// Ends blocks until the cycle has a different stage or deadline.
  void finish_stage(uint64_t cycle = 1);
  /// Throws if the cycle ends without reaching it.
  void skip_to(v1::Stage stage, uint64_t cycle = 1);

  /// All that follows is as of the last block that ended.
  const contracts::MemoryState& state() const { return state_; }
  uint64_t height() const { return height_; }
  const v1::Parameters& parameters() const { return parameters_; }
  v1::Account account(const std::string& name) const {
    return contracts::tables::accounts.get(state_, address_of(name));
  }
  /// Its balance, stake and bonds, as they would be had it paid no fees.
  Amount wealth(const std::string& name) const;
  v1::Cycle cycle(uint64_t number = 1) const { return contracts::tables::cycles.get(state_, number); }
  v1::Bid bid(uint32_t number, uint64_t cycle = 1) const { return contracts::tables::bids.get(state_, cycle, number); }
  v1::Row row(uint32_t number, uint64_t cycle = 1) const { return contracts::tables::rows.get(state_, cycle, number); }
  v1::Dispute dispute(uint32_t number, uint64_t cycle = 1) const {
    return contracts::tables::disputes.get(state_, cycle, number);
  }
  /// The latest.
  v1::Draw draw(uint64_t number = 1) const {
    return contracts::tables::draws.get(state_, number, cycle(number).draws() - 1);
  }
  Amount fees_paid(const std::string& name) const;

  /// Adds up every account in the state, apart from the contracts' own audit.
  bool supply_balances() const;
  /// Of all accounts together, claim bonds included.
  Amount total_at_risk() const;

  /// Signing keys that neither build nor sign. Every other producer signs, and the first of them builds.
  std::set<Address> absent;

 private:
  contracts::BlockExecution& open_block();
  v1::Certificate parent_commit() const;

  contracts::MemoryState state_;
  v1::Parameters parameters_;
  uint64_t height_ = 0;
  std::map<Address, Amount> fees_;
  const SecretKey* builder_ = nullptr;
  std::optional<contracts::BlockExecution> block_;
};

/// The error's code, or nothing for a success.
template <class T>
std::optional<Code> code_of(const Result<T>& result) {
  return result ? std::nullopt : std::optional(result.error().code);
}

/// For steps that a test relies on and does not examine: throws with the error's words.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().detail);
  return std::move(result).value();
}

template <>
inline void must(Verdict result) {
  if (!result) throw std::runtime_error(result.error().detail);
}

}  // namespace crosscheck::testing

namespace crosscheck {

inline void PrintTo(Amount amount, std::ostream* out) {
  *out << amount.text();
}  // NOLINT(readability-identifier-naming)
inline void PrintTo(Code code, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << words(static_cast<v1::Code>(code));
}

}  // namespace crosscheck
