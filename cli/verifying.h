#pragma once

#include "cli/options.h"

namespace crosscheck::cli {

/// --verify, --trust and --max-age
class Verifying {
 public:
  void declare(Command& command);

  /// The node's answer, proved if the options ask for that. For GetAccountRequest and GetRelationRequest.
  template <class Request>
  Result<ResponseTo<Request>> ask(const node::Home& home, client::NodeApi& node, const Request& request) const;
  /// Says in the report whether it was proved.
  Result<Report> marked(Result<Report> report) const;

 private:
  bool is_on() const { return verify_ || !trusted_block_.empty() || max_age_seconds_; }

  bool verify_ = false;
  std::string trusted_block_;
  std::optional<uint32_t> max_age_seconds_;
};

}  // namespace crosscheck::cli
