#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace crosscheck::solver {

inline constexpr uint32_t max_viewpoints = 5;
/// In place of a viewpoint, for a voter whom the model does not know or cannot predict.
inline constexpr uint8_t no_viewpoint = max_viewpoints;

/// One number for each way to vote.
template <class Number>
struct ByLabel {
  Number supports = 0;
  Number neutral = 0;
  Number opposes = 0;

  /// `value` is 1, 0 or -1.
  Number& operator[](int value) { return value > 0 ? supports : value < 0 ? opposes : neutral; }
  Number operator[](int value) const { return value > 0 ? supports : value < 0 ? opposes : neutral; }
  Number total() const { return supports + neutral + opposes; }
};

/// The votes on one relation.
struct Tally {
  ByLabel<uint32_t> votes;
  ByLabel<double> weights;
  double squared_weights = 0;
  /// The last, at no_viewpoint, holds everybody else's.
  std::array<ByLabel<uint32_t>, max_viewpoints + 1> by_viewpoint{};

  void add(int value, float weight, uint8_t viewpoint);
};

/// What the model expects of all graded voters on one relation, whether or not they voted on it: the mean of their
/// predictions above 0, and of those below. Both are 0 where the model knows nothing.
struct Lean {
  float supports = 0;
  float opposes = 0;
  /// The share of the weight that each label would get if this relation's voters strayed from the leading label only as
  /// often as they do on the whole. It is 1 for the leading label.
  ByLabel<float> usual{1, 1, 1};
};

enum class RelationVerdict : uint8_t { too_few_votes, supports, neutral, opposes, contested };

enum class VerdictReason : uint8_t {
  /// too_few_votes.
  fewer_than_two_votes,
  /// The leading label stands: the model finds no real share of voters against it.
  agreed_across_viewpoints,
  /// The leading label stands on the votes alone, as the model knows too little of this relation.
  votes_alone,
  /// contested: a real share of all graded voters lean the other way.
  others_lean_against,
  /// contested: the votes themselves are split.
  votes_split,
  /// contested: far more weight is against the leading label than its voters' records would explain.
  unusual_dissent,
};

struct Finding {
  /// 1, 0 or -1: the label with the most weight.
  int8_t leading = 0;
  RelationVerdict verdict = RelationVerdict::too_few_votes;
  VerdictReason reason = VerdictReason::fewer_than_two_votes;
  /// From 0 to 1: the share of the lean that is against the leading label, or for neutral the size of the lean.
  float dissent = 0;
};

/// Ties go to neutral, then to supports.
int leading_label(const Tally& tally);

/// Cheap, so a relation can be decided again at each new vote with the weights and lean of the last assessment.
Finding decide(const Tally& tally, Lean lean);

/// "supports", "neutral", "opposes", "contested" or "too-few-votes".
std::string_view name_of(RelationVerdict verdict);
/// The verdict that a label would be.
RelationVerdict verdict_of(int label);
/// Such as "votes-split".
std::string_view name_of(VerdictReason reason);
/// One sentence for a reader.
std::string_view explanation_of(VerdictReason reason);

}  // namespace crosscheck::solver
