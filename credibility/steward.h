#pragma once

#include "credibility/list_keeper.h"
#include "credibility/uplinks.h"

namespace crosscheck::credibility {

/// Acts for the annotators in this host's charge: works out their standings, and sends their scores up the trees.
class Steward {
 public:
  Steward(Post& post, Uplinks& uplinks) : post_(&post), uplinks_(&uplinks) {}

  /// A list that changes later counts from the next epoch.
  void take_charge(const std::vector<SharedList>& lists);
  void begin_pass();
  void learn(const Place& sender, const v1::ScoreSummary& root, const Trace& trace);

  /// Of this pass or the one before.
  std::optional<v1::ScoreWorkings> workings_for(const v1::ScoreInquiry& inquiry) const;

 private:
  /// For each score, the signed root that its result came from, or null.
  using Sources = std::vector<std::shared_ptr<const v1::ScoreSummary>>;

  struct Shown {
    v1::ScoreStanding standing;
    Inputs inputs;
    Sources sources;
  };

  struct Charge {
    SharedList list;
    SumTree tree;
    Inputs inputs;
    Sources sources;
    /// Where each score goes, and where the standing goes in the network's tree.
    std::vector<uint32_t> depths;
    uint32_t network_depth = 0;
    /// By pass, odd and even.
    std::array<Shown, 2> shown;
  };

  void deliver(Prefix key, Charge& charge, const v1::ScoreStanding& standing);

  Post* post_;
  Uplinks* uplinks_;
  std::map<Prefix, Charge> charges_;
  /// As the network's tree last counted them.
  size_t annotators_ = 0;
};

}  // namespace crosscheck::credibility
