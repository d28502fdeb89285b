#pragma once

#include "cli/output.h"
#include "client/node_api.h"
#include "core/ids.h"

namespace crosscheck::cli {

/// Sets "credibility" in `json`, and gives it in words. An item is worth showing even if the peers cannot say.
std::string describe_credibility(client::NodeApi& node, const ItemId& item, boost::json::object& json);

}  // namespace crosscheck::cli
