#pragma once

#include "contracts/call.h"

/// Rewards and penalties. Each is written into the cycle's accounts, so the caller saves the cycle afterwards.
namespace crosscheck::contracts {

struct Party {
  Address account;
  v1::Role role;
};

/// Credits tokens that the caller has minted or taken from someone.
void pay(Context& context, v1::Cycle& cycle, const Party& party, v1::Reason reason, Amount amount);

/// Shares out tokens that the caller has taken from `loser`: half to the winner, if there is one, and the rest burnt.
/// Were the winner to get all, challenging oneself would be free. Returns the part that was burnt.
Amount share_out(Context& context, v1::Cycle& cycle, const Party& loser, v1::Reason reason, Amount lost,
                 const std::optional<Party>& winner);

/// Takes a whole bond that was at risk, and shares it out.
Amount forfeit(Context& context, v1::Cycle& cycle, const Party& loser, v1::Reason reason, Amount bond,
               const std::optional<Party>& winner = std::nullopt);

/// Burns a tenth of a bond that was at risk, and frees the rest.
void fine(Context& context, v1::Cycle& cycle, const Party& loser, v1::Reason reason, Amount bond);

v1::Payment payment_to(const v1::Cycle& cycle, const Party& party, v1::Reason reason, Amount amount);

}  // namespace crosscheck::contracts
