#pragma once

#include "workers/service.h"

/// Services that cheat, so that the demo can show the judge at work. They use the public API, as anyone could.
namespace crosscheck::cli {

enum class Cheat : uint8_t {
  understated_error,
  understated_norm,
  withheld_data,
  lazy_attester,
  false_challenge,
  false_claim
};

/// In the order of the enum.
inline constexpr std::array<std::string_view, 6> cheat_names{"understated-error", "understated-norm", "withheld-data",
                                                             "lazy-attester",     "false-challenge",  "false-claim"};

inline std::string_view name_of(Cheat cheat) { return cheat_names.at(static_cast<size_t>(cheat)); }

std::unique_ptr<workers::Service> cheating_service(Cheat cheat);

/// What the cheat starts with: a balance, and the bond that it is about to lose.
v1::GenesisAccount cheat_account(Cheat cheat, const Address& address, const v1::Parameters& parameters);

}  // namespace crosscheck::cli
