#pragma once

#include "node/index/index.h"
#include "node/index/paging.h"

namespace crosscheck::node::index {

v1::Verdict to_wire(solver::RelationVerdict verdict);
v1::Stance stance_of(int value);
v1::VoteTally to_wire(const solver::ByLabel<uint32_t>& votes);
/// 0 for a story that the order leaves out.
uint64_t story_score(const StoryNode& story, v1::StoryOrder order);
/// `field` is the request's name for it.
Result<Address> parse_account(const Bytes& bytes, std::string_view field);

/// Turns the graph's numbers into messages, with the index held at one moment.
class Presenter {
 public:
  /// A summary may take 8 KiB, so long lists of items go without.
  enum class Detail : uint8_t { brief, with_summary };

  /// Refused while the index is loading. `viewer` is an address, whose votes are given as `own_vote`, or empty.
  static Result<Presenter> of(const Index& index, const Bytes& viewer = {});

  const Graph& graph() const { return view_->graph; }
  const Snapshot& state() const { return *state_; }
  uint64_t voting_cycle() const { return view_->voting_cycle; }
  /// no_number if it has never voted.
  uint32_t viewer() const { return viewer_; }

  template <class Response>
  Response response() const {
    Response response;
    *response.mutable_index() = view_.status();
    return response;
  }

  Result<uint32_t> shown_item(const Bytes& id) const;
  /// The earliest items of the stories that `order` includes, offered to `page`.
  void rank_stories(v1::StoryOrder order, Height min_height, RankedPage& page) const;

  v1::Posting posting(uint32_t item, Detail detail = Detail::brief) const;
  /// The story that the item is in.
  v1::Story story(uint32_t item, Detail detail = Detail::with_summary) const;
  /// no_number stands for a relation with no votes.
  v1::Assessment assessment(uint32_t relation) const;
  v1::Pair pair(uint32_t relation) const;

 private:
  Presenter(Index::View view, Store& store) : view_(std::move(view)), store_(&store), state_(store.snapshot()) {}

  Index::View view_;
  Store* store_;
  /// No older than the view.
  std::shared_ptr<const Snapshot> state_;
  uint32_t viewer_ = no_number;
};

}  // namespace crosscheck::node::index
