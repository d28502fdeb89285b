#pragma once

#include "workers/service.h"

namespace crosscheck::workers {

/// Stays in the pool, answers for each bid that its committee is asked about, reveals its salt and defends its custody.
class AttesterService final : public Service {
 public:
  void prepare(const v1::Parameters& parameters, Plan& plan) override;
  Verdict act(const Scene& scene) override;
  void forget(uint64_t cycle) override { answers_.erase(cycle); }

 private:
  Verdict attest(const Scene& scene);

  /// By cycle, then by draw and bid.
  std::map<uint64_t, std::map<std::pair<uint32_t, uint32_t>, v1::Answer>> answers_;
};

/// This key's salt for the current draw.
Signature salt_of(const Scene& scene);
/// Its seat in the current draw, unless it has none that still counts.
const v1::Seat* own_seat(const Scene& scene);
/// An answer to the current draw, to which the caller adds the bids.
v1::Message attestation(const Scene& scene);
/// Plans nothing unless the chain is waiting for it.
void reveal_salt(const Scene& scene);

}  // namespace crosscheck::workers
