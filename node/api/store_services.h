#pragma once

#include "crosscheck/v1/history.pb.h"
#include "node/api/routes.h"
#include "node/store/store.h"

/// The services that need nothing but the store, which must outlive the routes.
namespace crosscheck::node {

void add_history_service(Routes& routes, Store& store);
void add_proofs_service(Routes& routes, Store& store);
void add_rehearsal_service(Routes& routes, Store& store);

/// Why there is none, if it has been pruned or is yet to come.
Result<v1::BlockSummary> held_summary(const Store& store, Height height);
Result<FinalReceipt> final_receipt(const Store& store, ByteView transaction_id);
Result<v1::ListTransactionsResponse> list_transactions(const Store& store, Height height, uint32_t first_index,
                                                       uint32_t length);
Result<v1::GetTransactionResponse> get_transaction(const Store& store, const v1::GetTransactionRequest& request);

}  // namespace crosscheck::node
