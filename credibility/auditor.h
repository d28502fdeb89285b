#pragma once

#include "credibility/post.h"

namespace crosscheck::credibility {

/// Every report is checked against its entries when it arrives, which catches a host that lies alone. Hosts that lie
/// together are caught by audits: from one of this host's nodes, a path is followed down to a signed score, and that
/// annotator's standing is worked out again. Heavier entries are likelier to be followed.
class Auditor {
 public:
  static constexpr uint32_t audits_per_epoch = 2;

  /// Other hosts must not know `seed`.
  Auditor(Post& post, const Hash& seed) : post_(&post), dice_(seed) {}

  HashStream& dice() { return dice_; }
  bool is_due() { return !subject_ && dice_.below(passes) < audits_per_epoch; }
  void start(const v1::ScoreReport& own_report);
  void remind();
  /// Whoever still owes an answer is shunned, unless `blames` is false.
  void give_up(bool blames);
  void hear(const Contact& from, const v1::ScoreDisclosure& disclosure);

 private:
  void follow(const v1::ScorePlace& node, std::vector<Entry> entries);
  bool accepts(const v1::ScoreWorkings& workings);

  Post* post_;
  HashStream dice_;
  std::optional<Entry> subject_;
  v1::ScoreInquiry inquiry_;
  Contact asked_;
};

}  // namespace crosscheck::credibility
