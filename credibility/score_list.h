#pragma once

#include <cmath>
#include <map>

#include "core/sum_tree.h"
#include "credibility/notary.h"
#include "crosscheck/v1/score_list.pb.h"

/// An annotator signs all its scores at once, as the root of a sum tree, so that any one can be proved alone.
namespace crosscheck::credibility {

/// Scores, stakes and weights are signed in millionths.
inline constexpr uint32_t million = 1'000'000;
inline constexpr size_t max_list_scores = 4096;

inline int32_t to_millionths(double fraction) { return static_cast<int32_t>(std::lround(fraction * million)); }
inline double to_fraction(int64_t millionths) { return static_cast<double>(millionths) / million; }

using Scores = std::map<ItemId, uint32_t>;

v1::ScoreList sign_list(const Scores& scores, uint64_t sequence, const Notary& notary);
/// Its form and its signature.
Verdict check_list(const v1::ScoreList& list, Notary& notary);
/// Passes a later list, or the very same.
Verdict check_replaces(const v1::ScoreListHead& head, const v1::ScoreListHead& held);

// These take a list that has been checked.
inline ItemId item_at(const v1::ScoreList& list, size_t index) {
  return load<ItemId>(list.items(), index * ItemId::size);
}
Scores scores_of(const v1::ScoreList& list);
/// The list must not be empty.
SumTree tree_of(const v1::ScoreList& list);

Hash digest_of(const v1::ScoreListHead& head);
bool is_signed(const v1::ScoreListHead& head, Notary& notary);
/// `head` is signed.
bool is_in_list(const v1::ScoreListHead& head, uint32_t index, const ItemId& item, uint32_t score, ByteView proof);

}  // namespace crosscheck::credibility
