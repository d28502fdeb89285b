#pragma once

#include <functional>

#include "cli/output.h"
#include "crosscheck/v1/query.pb.h"

/// How commands speak of a cycle's bids, committees, disputes and payments.
namespace crosscheck::cli {

/// What to call an account in text.
using Namer = std::function<std::string(std::string_view address)>;
/// The start and the end of its address.
std::string short_address(std::string_view address);

Report cycle_report(const v1::GetChainResponse& chain, const v1::GetCycleResponse& state);

boost::json::object dispute_json(uint64_t cycle, const v1::Dispute& dispute);
/// Who disputes what, and how it stands, in one line.
std::string dispute_summary(const v1::Dispute& dispute, const Namer& name);
/// A line for each move.
std::string dispute_moves(const v1::Dispute& dispute);

boost::json::object payment_json(const v1::Payment& payment);
/// Who was paid and who lost what, with like payments added up.
std::string payments_table(const v1::GetCycleResponse& state, const Namer& name);

}  // namespace crosscheck::cli
