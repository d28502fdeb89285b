#pragma once

#include "cli/output.h"
#include "client/node_api.h"
#include "core/bytes.h"
#include "crosscheck/v1/reader.pb.h"

/// Asking a node's index, which trails its chain by a moment.
namespace crosscheck::cli {

/// Returns once the index has all that was final when this was called, so that users see what they have just done.
Verdict wait_for_index(client::NodeApi& node);

/// A stranger's node may send any bytes as an id or an address. Those give "?".
std::string item_text(ByteView id);
std::string address_text(ByteView address);

/// {"id", "title", "url"}
boost::json::object posting_json(const v1::Posting& posting);

}  // namespace crosscheck::cli
