#include "credibility/score_list.h"

namespace crosscheck::credibility {
namespace {

const SumTreeKind& list_tree_kind() {
  static const SumTreeKind kind("score-list", 1);
  return kind;
}

SumNode list_leaf(const ItemId& item, uint32_t score) {
  return {{score}, list_tree_kind().leaf_hasher().add(item).finish()};
}

/// All zeros for an empty list, which withdraws every score.
SumNode list_root(const v1::ScoreList& list) { return list.scores().empty() ? SumNode{} : tree_of(list).root(); }

SumNode claimed_root(const v1::ScoreListHead& head) {
  return {{static_cast<int64_t>(head.total())}, Hash::of(head.root())};
}

}  // namespace

v1::ScoreList sign_list(const Scores& scores, uint64_t sequence, const Notary& notary) {
  v1::ScoreList list;
  for (const auto& [item, score] : scores) {
    list.mutable_items()->append(item.view());
    list.add_scores(score);
  }
  const SumNode root = list_root(list);
  v1::ScoreListHead& head = *list.mutable_head();
  head.set_annotator(notary.account().value().str());
  head.set_sequence(sequence);
  head.set_count(list.scores_size());
  head.set_total(root.sums[0]);
  head.set_root(root.hash.str());
  head.set_signature(notary.sign(digest_of(head)).str());
  return list;
}

Verdict check_list(const v1::ScoreList& list, Notary& notary) {
  const size_t count = list.scores().size();
  if (count > max_list_scores) {
    return reject(Code::oversized, "a list holds at most {} scores, and this one has {}: withdraw some",
                  max_list_scores, count);
  }
  if (list.items().size() != count * ItemId::size || list.head().count() != count) {
    return reject(Code::malformed, "a score list needs one item id for each score, and their count in its head");
  }
  for (size_t index = 0; index < count; ++index) {
    if (const uint32_t score = list.scores(static_cast<int>(index)); score > million) {
      return reject(Code::out_of_range, "a score lies between 0 and 1, and {} does not", to_fraction(score));
    }
    if (index > 0 && item_at(list, index - 1) >= item_at(list, index)) {
      return reject(Code::malformed, "a score list names each item once, in ascending order");
    }
  }
  if (!is_signed(list.head(), notary) || list_root(list) != claimed_root(list.head())) {
    return reject(Code::bad_signature, "the score list is not what its annotator signed for this chain");
  }
  return {};
}

Verdict check_replaces(const v1::ScoreListHead& head, const v1::ScoreListHead& held) {
  if (head.sequence() > held.sequence() || digest_of(head) == digest_of(held)) return {};
  return reject(Code::too_late,
                "the score list is stale: its number is {}, and the peers hold number {}; start from that",
                head.sequence(), held.sequence());
}

Scores scores_of(const v1::ScoreList& list) {
  Scores scores;
  for (const uint32_t score : list.scores()) scores.emplace_hint(scores.end(), item_at(list, scores.size()), score);
  return scores;
}

SumTree tree_of(const v1::ScoreList& list) {
  std::vector<SumNode> leaves;
  leaves.reserve(list.scores_size());
  for (const uint32_t score : list.scores()) leaves.push_back(list_leaf(item_at(list, leaves.size()), score));
  return SumTree::build(list_tree_kind(), std::move(leaves)).value();
}

Hash digest_of(const v1::ScoreListHead& head) {
  static const Hasher tag = Hasher::tagged("crosscheck/score-list");
  Hasher hasher = tag;
  hasher.add_sized(head.annotator()).add_integer(head.sequence()).add_integer(head.count());
  return hasher.add_integer(head.total()).add_sized(head.root()).finish();
}

bool is_signed(const v1::ScoreListHead& head, Notary& notary) {
  return head.count() <= max_list_scores && head.total() <= uint64_t{head.count()} * million &&
         head.root().size() == Hash::size && notary.verify(head.annotator(), digest_of(head), head.signature());
}

bool is_in_list(const v1::ScoreListHead& head, uint32_t index, const ItemId& item, uint32_t score, ByteView proof) {
  return index < head.count() && score <= million &&
         list_tree_kind().verify(claimed_root(head), head.count(), {index, index + 1}, list_leaf(item, score), proof);
}

}  // namespace crosscheck::credibility
