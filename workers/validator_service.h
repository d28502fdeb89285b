#pragma once

#include "workers/service.h"

namespace crosscheck::workers {

/// Recomputes each bid under examination and each attester's custody of it, and challenges what is false. Where it
/// cannot get factors that attesters vouched for, it samples those attesters.
class ValidatorService final : public Service {
 public:
  void prepare(const v1::Parameters& parameters, Plan& plan) override;
  Verdict act(const Scene& scene) override;
  void forget(uint64_t cycle) override { findings_.erase(cycle); }

 private:
  /// Challenges the bid if it is false, and adds to `suspects` the attesters whose custody of it is.
  Verdict examine(const Scene& scene, uint32_t bid, std::map<Bytes, v1::Target>& suspects);

  /// The false trees, by cycle, then by draw and bid.
  std::map<uint64_t, std::map<std::pair<uint32_t, uint32_t>, std::vector<v1::Target>>> findings_;
};

v1::Target target_of(uint32_t bid, v1::Tree tree, ByteView attester = {});
/// Plans a challenge, unless this key has opened that one in this draw, or the target has fallen.
void challenge(const Scene& scene, const v1::Target& target);

}  // namespace crosscheck::workers
