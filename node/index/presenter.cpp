#include "node/index/presenter.h"

#include <numeric>

#include "contracts/tables.h"
#include "node/index/links.h"

namespace crosscheck::node::index {

using solver::RelationVerdict;

v1::Verdict to_wire(RelationVerdict verdict) {
  switch (verdict) {
    case RelationVerdict::supports:
      return v1::VERDICT_SUPPORTS;
    case RelationVerdict::neutral:
      return v1::VERDICT_NEUTRAL;
    case RelationVerdict::opposes:
      return v1::VERDICT_OPPOSES;
    case RelationVerdict::contested:
      return v1::VERDICT_CONTESTED;
    case RelationVerdict::too_few_votes:
      break;
  }
  return v1::VERDICT_TOO_FEW_VOTES;
}

v1::Stance stance_of(int value) {
  if (value == 0) return v1::STANCE_NEUTRAL;
  return value > 0 ? v1::STANCE_SUPPORTS : v1::STANCE_OPPOSES;
}

v1::VoteTally to_wire(const solver::ByLabel<uint32_t>& votes) {
  v1::VoteTally tally;
  tally.set_supports(votes.supports);
  tally.set_neutral(votes.neutral);
  tally.set_opposes(votes.opposes);
  return tally;
}

uint64_t story_score(const StoryNode& story, v1::StoryOrder order) {
  const uint64_t all = std::reduce(story.by_verdict.begin(), story.by_verdict.end());
  switch (order) {
    case v1::STORY_ORDER_EVIDENCE:
      return ((all - story.count(RelationVerdict::too_few_votes)) << 32U) + all;
    case v1::STORY_ORDER_AGREED:
      return story.agreed;
    case v1::STORY_ORDER_CONTESTED:
      return story.count(RelationVerdict::contested);
    default:
      return 1;
  }
}

Result<Address> parse_account(const Bytes& bytes, std::string_view field) {
  if (const auto address = Address::parse(bytes)) return *address;
  return reject(Code::malformed, "{} must be an address of {} bytes, but has {}", field, Address::size, bytes.size());
}

Result<Presenter> Presenter::of(const Index& index, const Bytes& viewer) {
  Presenter presenter(index.view(), index.store());
  if (presenter.view_->loading) return reject(Code::unavailable, "the node is loading its index; try again shortly");
  if (!viewer.empty()) {
    const auto address = parse_account(viewer, "the account");
    CROSSCHECK_TRY(address);
    presenter.viewer_ = presenter.graph().find_voter(*address);
  }
  return presenter;
}

Result<uint32_t> Presenter::shown_item(const Bytes& id) const {
  const auto parsed = ItemId::parse(id);
  if (!parsed) return reject(Code::malformed, "an item's id must have {} bytes, but has {}", ItemId::size, id.size());
  const uint32_t item = graph().find_item(*parsed);
  if (item == no_number) {
    return reject(Code::not_found, "no item {} has been posted, as far as this node has read", to_text(*parsed));
  }
  if (graph().items()[item].story == no_number) {
    return reject(Code::not_found, "item {} is on the chain, but this node does not hold its text; try another node",
                  to_text(*parsed));
  }
  return item;
}

void Presenter::rank_stories(v1::StoryOrder order, Height min_height, RankedPage& page) const {
  const auto& items = graph().items();
  for (size_t item = items.size(); item-- > 0 && items[item].height >= min_height;) {
    if (items[item].story == no_number) continue;
    const StoryNode& story = graph().stories()[items[item].story];
    if (story.items.size() > 1 && story.items.front() != item) continue;
    if (const uint64_t score = story_score(story, order); score > 0) page.offer({score, item});
  }
}

v1::Posting Presenter::posting(uint32_t item, Detail detail) const {
  const ItemNode& node = graph().items()[item];
  v1::Posting posting;
  posting.set_id(node.id.str());
  posting.set_height(node.height.value);
  posting.set_poster(contracts::tables::items.get(*state_, node.id).poster());
  posting.set_time_ms(node.time_ms);
  // The text is the store's alone, so it goes the moment that a purge erases it there.
  if (auto document = read_document(store_->blobs(), node.id)) {
    if (auto link = read_link(document->url)) posting.set_domain(std::move(link->domain));
    posting.set_title(std::move(document->title));
    posting.set_url(std::move(document->url));
    if (detail == Detail::with_summary) posting.set_summary(std::move(document->summary));
  }
  return posting;
}

v1::Story Presenter::story(uint32_t item, Detail detail) const {
  const StoryNode& node = graph().stories()[graph().items()[item].story];
  v1::Story story;
  *story.mutable_item() = posting(node.items.front(), detail);
  story.set_postings(node.items.size());
  v1::EvidenceCounts& counts = *story.mutable_evidence();
  counts.set_supports(node.count(RelationVerdict::supports));
  counts.set_neutral(node.count(RelationVerdict::neutral));
  counts.set_opposes(node.count(RelationVerdict::opposes));
  counts.set_contested(node.count(RelationVerdict::contested));
  counts.set_too_few_votes(node.count(RelationVerdict::too_few_votes));
  counts.set_agreed(node.agreed);
  counts.set_votes(node.votes);
  return story;
}

v1::Assessment Presenter::assessment(uint32_t relation) const {
  const bool has_votes = relation != no_number;
  const solver::Tally tally = has_votes ? graph().tally(relation) : solver::Tally{};
  const Ruling ruling = has_votes ? graph().relations()[relation].ruling : Ruling{};
  v1::Assessment assessment;
  *assessment.mutable_tally() = to_wire(tally.votes);
  for (size_t viewpoint = 0; viewpoint < graph().model().viewpoints.size(); ++viewpoint) {
    *assessment.add_by_viewpoint() = to_wire(tally.by_viewpoint.at(viewpoint));
  }
  assessment.set_verdict(to_wire(ruling.finding.verdict));
  assessment.set_reason(std::string(solver::explanation_of(ruling.finding.reason)));
  if (!has_votes) return assessment;
  assessment.set_leading(stance_of(ruling.finding.leading));
  assessment.set_leading_share(tally.weights[ruling.finding.leading] / tally.weights.total());
  assessment.set_dissent(ruling.finding.dissent);
  assessment.set_agreed(ruling.agreed);
  if (const auto vote = graph().vote_of(viewer_, relation)) assessment.set_own_vote(stance_of(*vote));
  return assessment;
}

v1::Pair Presenter::pair(uint32_t relation) const {
  const auto [first, second] = std::ranges::minmax(graph().relations()[relation].items);
  v1::Pair pair;
  *pair.mutable_item_a() = posting(first);
  *pair.mutable_item_b() = posting(second);
  *pair.mutable_assessment() = assessment(relation);
  return pair;
}

}  // namespace crosscheck::node::index
