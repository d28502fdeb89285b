#pragma once

#include "core/amount.h"
#include "crosscheck/v1/genesis.pb.h"
#include "crosscheck/v1/transaction.pb.h"

namespace crosscheck::contracts {

/// The least fee for a body's messages, whatever its other fields; zero for a free one. A ballot also pays base_fee
/// from its sender's balance for each column that it opens.
Amount minimum_fee(const v1::Parameters& parameters, const v1::TransactionBody& body);

}  // namespace crosscheck::contracts
