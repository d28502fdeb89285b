#pragma once

#include <deque>

#include "credibility/uplinks.h"

namespace crosscheck::credibility {

/// The logical nodes that live on this host in one pass. State is kept by node and never by neighbour, so a host that
/// holds a node and its ancestor makes no cycle.
class Branches {
 public:
  /// Past this many entries in a pass, with those inside reports, a host takes no more.
  static constexpr size_t max_entries = 500'000;

  Branches(Post& post, Uplinks& uplinks) : post_(&post), uplinks_(&uplinks) {}

  void begin_pass();
  void hear(const Contact& from, const v1::ScoreDelivery& delivery);
  /// Sums the nodes at that depth, which take nothing after this, and sends each up, or down if it is a root.
  void close(uint32_t depth);
  void pass_down(const Place& place, v1::ScoreOutcome outcome);

  /// Of this pass or the one before. Null if there is none.
  const v1::ScoreReport* report_at(const v1::ScorePlace& wire) const;
  std::vector<const v1::ScoreReport*> roots() const;
  /// The report of some node, at random. Null if there is none.
  const v1::ScoreReport* any_report(HashStream& dice) const;

 private:
  struct Offer {
    Entry entry;
    /// The entries of a report.
    std::vector<Entry> parts;
  };

  struct Branch {
    Place place;
    std::vector<Offer> offers;
    std::vector<std::pair<Contact, Prefix>> senders;
    v1::ScoreReport report;
    Bytes outline;
    std::optional<v1::ScoreOutcome> outcome;
  };

  struct Pass {
    uint64_t epoch = 0;
    uint32_t number = 0;
    std::deque<Branch> branches;
    boost::unordered_flat_map<Place, size_t> by_place;
    size_t entries = 0;
    uint32_t closed_depth = max_depth + 1;
  };

  std::optional<Offer> check(const Contact& from, const v1::ScoreDelivery& delivery, const Place& node);
  std::vector<Entry> merge(std::vector<Offer> offers) const;
  void send_outcome(Branch& branch, const Contact& to, Prefix receiver);

  Post* post_;
  Uplinks* uplinks_;
  Pass now_;
  Pass before_;
};

}  // namespace crosscheck::credibility
