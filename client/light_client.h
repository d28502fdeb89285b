#pragma once

#include <chrono>

#include "client/node_api.h"
#include "core/hash.h"
#include "core/ids.h"
#include "crosscheck/v1/proofs.pb.h"

/// Answers that a lying node cannot change. A lie is refused with Code::bad_proof, and a state or a trust that is too
/// old with Code::expired. docs/light-client.md gives the reasoning.
namespace crosscheck::client {

/// Two thirds of the least time for which a producer's bond stays at stake.
std::chrono::milliseconds trusting_period(const v1::Parameters& parameters);

Result<v1::Trust> trust_in_genesis(const v1::Genesis& genesis);
/// In the block with that hash, whose header the node supplies.
Result<v1::Trust> trust_in_block(NodeApi& node, Height height, const Hash& hash, std::chrono::milliseconds period);

class LightClient {
 public:
  using Clock = std::function<std::chrono::system_clock::time_point()>;

  /// How far the block that binds an answer may be dated from this machine's clock, beyond one block's interval.
  static constexpr std::chrono::seconds usual_max_age{10};

  LightClient(NodeApi& node, v1::Trust trust, std::chrono::seconds max_age = usual_max_age,
              Clock clock = std::chrono::system_clock::now);

  /// Each waits for one more block, since a state is bound by the header after it.
  Result<v1::GetAccountResponse> call(const v1::GetAccountRequest& request);
  Result<v1::GetRelationResponse> call(const v1::GetRelationRequest& request);

  /// Moves on with each answer that is proved. Keep it for the next time.
  const v1::Trust& trust() const { return trust_; }
  Verdict check_trust_holds() const;

 private:
  class ProvedState;

  template <class Request>
  Result<ResponseTo<Request>> answer(const Request& request, v1::ProveRequest question);
  Result<ProvedState> proved_state(const v1::ProveRequest& question);
  Verdict await_height(Height height);
  /// The header at that height, and the trust that it earns.
  Result<v1::Header> follow_to(Height height, v1::Trust& trust);
  Verdict check_current(const v1::Header& header, const v1::Parameters& parameters) const;
  int64_t now_ms() const;

  NodeApi* node_;
  v1::Trust trust_;
  std::chrono::seconds max_age_;
  Clock clock_;
};

}  // namespace crosscheck::client
