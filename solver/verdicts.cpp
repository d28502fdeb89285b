#include "solver/verdicts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace crosscheck::solver {
namespace {

/// Of the lean.
constexpr float real_share = 0.15F;
/// A weaker lean than this is what is left of the solver's random start.
constexpr float faintest_lean = 0.02F;
/// From here, voters are expected nearer to a side than to neutral.
constexpr float lean_off_neutral = 0.5F;
/// Of the weight on the two sides. Two votes to one carry a relation; three to two do not.
constexpr double split_share = 0.36;

bool is_split(const Tally& tally, int leading) {
  const ByLabel<double>& weights = tally.weights;
  if (leading != 0 && weights[-leading] >= split_share * (weights.supports + weights.opposes)) return true;
  return std::ranges::any_of(std::array{1, 0, -1},
                             [&](int label) { return label != leading && weights[label] == weights[leading]; });
}

// Accounts that copy the majority look like everybody else to the model, which then expects everybody to follow them.
// What gives them away is whom they outvote: voters who seldom dissent, all dissenting at once. A brigade cannot dilute
// that by growing, since its own spotless record lowers the dissent to be expected.
bool is_unusual(const Tally& tally, int label, double usual_share) {
  constexpr double least_voters = 1.5;
  constexpr double least_ratio = 3;
  // A G-test at the 5% level.
  constexpr double critical_value = 3.84;
  const double total = tally.weights.total();
  const double effective_voters = total * total / tally.squared_weights;
  const double share = tally.weights[label] / total;
  if (share * effective_voters < least_voters || share <= least_ratio * usual_share) return false;
  const double divergence =
      share * std::log(share / usual_share) + (1 - share) * std::log((1 - share) / (1 - usual_share));
  return 2 * effective_voters * divergence > critical_value;
}

}  // namespace

void Tally::add(int value, float weight, uint8_t viewpoint) {
  ++votes[value];
  weights[value] += weight;
  squared_weights += double{weight} * weight;
  ++by_viewpoint[viewpoint][value];
}

int leading_label(const Tally& tally) {
  return std::ranges::max({0, 1, -1}, {}, [&](int label) { return tally.weights[label]; });
}

Finding decide(const Tally& tally, Lean lean) {
  const int leading = leading_label(tally);
  Finding finding{.leading = static_cast<int8_t>(leading)};
  if (tally.votes.total() < 2) return finding;
  const auto ruled = [&](RelationVerdict verdict, VerdictReason reason) {
    finding.verdict = verdict;
    finding.reason = reason;
    return finding;
  };

  const float strength = lean.supports + lean.opposes;
  const bool modelled = strength >= faintest_lean;
  if (modelled) finding.dissent = leading == 0 ? strength : (leading > 0 ? lean.opposes : lean.supports) / strength;
  if (finding.dissent >= (leading == 0 ? lean_off_neutral : real_share)) {
    return ruled(RelationVerdict::contested, VerdictReason::others_lean_against);
  }
  // Without the model to say which of two opposite voters is typical, the larger stake alone should not.
  const bool one_against_one = tally.votes.supports == 1 && tally.votes.opposes == 1 && leading != 0;
  if (is_split(tally, leading) || (one_against_one && !modelled))
    return ruled(RelationVerdict::contested, VerdictReason::votes_split);
  for (const int label : {1, 0, -1}) {
    if (label != leading && is_unusual(tally, label, lean.usual[label])) {
      return ruled(RelationVerdict::contested, VerdictReason::unusual_dissent);
    }
  }
  return ruled(verdict_of(leading), modelled ? VerdictReason::agreed_across_viewpoints : VerdictReason::votes_alone);
}

std::string_view name_of(RelationVerdict verdict) {
  static constexpr auto names =
      std::to_array<std::string_view>({"too-few-votes", "supports", "neutral", "opposes", "contested"});
  return names.at(std::to_underlying(verdict));
}

std::string_view name_of(VerdictReason reason) {
  static constexpr auto names =
      std::to_array<std::string_view>({"fewer-than-two-votes", "agreed-across-viewpoints", "votes-alone",
                                       "others-lean-against", "votes-split", "unusual-dissent"});
  return names.at(std::to_underlying(reason));
}

RelationVerdict verdict_of(int label) {
  return label > 0 ? RelationVerdict::supports : label < 0 ? RelationVerdict::opposes : RelationVerdict::neutral;
}

std::string_view explanation_of(VerdictReason reason) {
  switch (reason) {
    case VerdictReason::fewer_than_two_votes:
      return "It takes at least two votes to reach a verdict.";
    case VerdictReason::agreed_across_viewpoints:
      return "The votes lean this way, and no real share of graded voters is expected to disagree.";
    case VerdictReason::votes_alone:
      return "The votes lean this way. The model expects other voters to take neither side.";
    case VerdictReason::others_lean_against:
      return "A real share of all graded voters, whether or not they voted here, lean another way.";
    case VerdictReason::votes_split:
      return "The votes are too evenly split.";
    case VerdictReason::unusual_dissent:
      return "Voters who seldom disagree with the rest were outvoted here.";
  }
  std::unreachable();
}

}  // namespace crosscheck::solver
