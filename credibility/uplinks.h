#pragma once

#include <deque>

#include "credibility/post.h"

namespace crosscheck::credibility {

/// What one outcome proves.
struct Trace {
  /// The root's own line.
  Line root;
  bool is_included = false;
  /// The depth at which a score with this key belongs, going by the counts on the way.
  uint32_t fitting_depth = 0;
  /// The last node on the way has no room, so leaving something out was no fault.
  bool is_crowded = false;
};

/// All that this host sends up a tree in one pass, for a score or for a node of its own, until the outcome is back.
///
/// Silence reroutes. What gets no receipt in its slot goes to the node above in the next, and what an outcome leaves
/// out starts a level higher in later passes. Receipts add half again to the messages, so a host asks for them only in
/// the last pass, and for the rest of this epoch and the next once anything has gone missing.
class Uplinks {
 public:
  using OnOutcome = std::function<void(const Place& sender, v1::ScoreOutcome, const Trace&)>;

  Uplinks(Post& post, OnOutcome on_outcome) : post_(&post), on_outcome_(std::move(on_outcome)) {}

  void begin_epoch() { ceilings_.clear(); }
  void add(const Place& sender, uint32_t to_depth, v1::ScoreDelivery delivery);

  /// In the slot for `depth`, at that step of it.
  void deliver(uint32_t depth, uint32_t step);
  /// At that step after the roots have closed.
  void await_outcomes(uint32_t step);
  void end_pass();

  void hear_receipt(const Contact& from, const v1::ScorePlace& sender);
  void hear_outcome(const Contact& from, v1::ScoreOutcome outcome);

 private:
  struct Target {
    Contact contact;
    bool has_receipt = false;
    std::optional<v1::ScoreOutcome> outcome;
  };

  struct Uplink {
    Place sender;
    v1::ScoreDelivery delivery;
    std::vector<Target> targets;
    bool is_settled = false;
    bool is_left_out = true;
  };

  void aim(Uplink& uplink, uint32_t depth) const;
  std::pair<Uplink*, Target*> find(const v1::ScorePlace& sender, const Contact& from);
  std::optional<Trace> trace(const Uplink& uplink, const v1::ScoreOutcome& outcome) const;
  void settle(Uplink& uplink);
  void become_careful() { careful_before_epoch_ = post_->epoch->number + 2; }

  Post* post_;
  OnOutcome on_outcome_;
  std::deque<Uplink> uplinks_;
  boost::unordered_flat_map<Place, size_t> by_sender_;
  /// Whether any may still need something in this slot, which spares most steps a search.
  bool has_work_ = false;
  /// The deepest node that a sender still delivers to.
  boost::unordered_flat_map<Place, uint32_t> ceilings_;
  uint64_t careful_before_epoch_ = 0;
};

}  // namespace crosscheck::credibility
