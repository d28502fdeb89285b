#include "node/replica/environment.h"

#include "contracts/admission.h"

namespace crosscheck::node {

Result<SharedTransaction> check_transaction(v1::Transaction wire, std::string_view chain_id) {
  auto transaction = Transaction::decode(std::move(wire));
  CROSSCHECK_TRY(transaction);
  CROSSCHECK_TRY(contracts::check_form(*transaction));
  if (!transaction->has_valid_signature(chain_id)) {
    return reject(Code::bad_signature, "the transaction has a bad signature: its sender must sign it for the chain {}",
                  chain_id);
  }
  return std::make_shared<const Transaction>(std::move(*transaction));
}

}  // namespace crosscheck::node
