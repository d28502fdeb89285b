#include "contracts/fees.h"

#include "contracts/admission.h"

namespace crosscheck::contracts {

Amount minimum_fee(const v1::Parameters& parameters, const v1::TransactionBody& body) {
  if (is_free(lane_of(body))) return {};
  constexpr uint64_t bytes_per_unit = 100;
  uint64_t votes = 0;
  uint64_t other_bytes = 0;
  for (const v1::Message& message : body.messages()) {
    if (message.has_ballot()) {
      votes += message.ballot().votes_size();
    } else {
      other_bytes += message.ByteSizeLong();
    }
  }
  return Amount{parameters.base_fee()} +
         Amount{parameters.unit_fee()} * (votes + (other_bytes + bytes_per_unit - 1) / bytes_per_unit);
}

}  // namespace crosscheck::contracts
