#include "solver/assessment.h"

#include <algorithm>
#include <cmath>

#include "solver/als.h"
#include "solver/marks.h"
#include "solver/threads.h"

namespace crosscheck::solver {
namespace {

float tokens_of(Amount stake) { return static_cast<float>(stake.units) / Amount::units_per_token; }

// How often votes differ from the leading label: by taking the other side or none where a side leads, and by taking a
// side where neutral leads.
class DissentRecord {
 public:
  void add(int leading, int value) {
    ++(leading == 0 ? on_neutral_ : on_a_side_);
    if (value != leading) ++dissents_[kind_of(leading, value)];
  }

  /// The chance of voting `value` against `leading`. One imagined vote at the `prior` chance tempers a short record.
  float chance(int leading, int value, float prior) const {
    const float dissents = static_cast<float>(dissents_[kind_of(leading, value)]) / (leading == 0 ? 2 : 1);
    return (dissents + prior) / static_cast<float>((leading == 0 ? on_neutral_ : on_a_side_) + 1);
  }

 private:
  static size_t kind_of(int leading, int value) { return leading == 0 ? 0 : value == 0 ? 1 : 2; }

  uint32_t on_a_side_ = 0;
  uint32_t on_neutral_ = 0;
  std::array<uint32_t, 3> dissents_{};
};

void find_usual_dissent(const Poll& poll, Assessment& assessment) {
  // A lone vote leads by itself, which says nothing of its voter.
  std::vector<std::optional<int8_t>> leading(poll.relations);
  for (size_t index = 0; index < leading.size(); ++index) {
    const Tally& tally = assessment.relations[index].tally;
    if (tally.votes.total() > 1) leading[index] = leading_label(tally);
  }
  std::vector<DissentRecord> records(poll.stakes.size());
  DissentRecord of_everybody;
  for (const Vote& vote : poll.votes) {
    if (!leading[vote.relation]) continue;
    records[vote.voter].add(*leading[vote.relation], vote.value);
    of_everybody.add(*leading[vote.relation], vote.value);
  }

  std::vector<ByLabel<float>> expected(poll.relations);
  for (const Vote& vote : poll.votes) {
    const int leader = leading[vote.relation].value_or(0);
    for (const int label : {1, 0, -1}) {
      if (label == leader) continue;
      const float chance = records[vote.voter].chance(leader, label, of_everybody.chance(leader, label, 1.0F / 3));
      expected[vote.relation][label] += assessment.voters[vote.voter].weight * chance;
    }
  }
  for (size_t index = 0; index < leading.size(); ++index) {
    AssessedRelation& relation = assessment.relations[index];
    for (const int label : {1, 0, -1}) {
      if (!leading[index] || label == *leading[index]) continue;
      relation.lean.usual[label] = expected[index][label] / static_cast<float>(relation.tally.weights.total());
    }
  }
}

}  // namespace

float vote_weight(Amount stake, uint32_t grade) {
  constexpr float least_stake = 0.1F;
  constexpr float least_grade = 0.05F;
  return std::max(tokens_of(stake), least_stake) *
         std::lerp(least_grade, 1.0F, static_cast<float>(grade) / scoring::full_grade);
}

Assessment assess(const Poll& poll, const PollMatrix& matrix, const scoring::Factors& factors,
                  std::span<const scoring::Marks> marks) {
  std::vector<float> influence(marks.size());
  for (size_t row = 0; row < marks.size(); ++row) {
    influence[row] = tokens_of(matrix.matrix.stakes[row]) * static_cast<float>(grade_of(marks[row]));
  }
  const ViewpointMap map = map_viewpoints(factors, influence);

  Assessment assessment{.voters = std::vector<AssessedVoter>(poll.stakes.size()), .viewpoints = map.viewpoints};
  for (size_t row = 0; row < marks.size(); ++row) {
    assessment.voters[matrix.voters[row]] = {
        .in_matrix = true, .marks = marks[row], .viewpoint = map.memberships[row], .place = map.places[row]};
  }
  for (size_t voter = 0; voter < poll.stakes.size(); ++voter) {
    assessment.voters[voter].weight = vote_weight(poll.stakes[voter], assessment.voters[voter].marks.grade);
  }

  assessment.relations.reserve(poll.relations);
  for (const Lean& lean : find_leans(factors, influence, map)) assessment.relations.push_back({.lean = lean});
  for (const Vote& vote : poll.votes) {
    const AssessedVoter& voter = assessment.voters[vote.voter];
    assessment.relations[vote.relation].tally.add(vote.value, voter.weight, voter.viewpoint);
  }
  find_usual_dissent(poll, assessment);
  for (AssessedRelation& relation : assessment.relations) relation.finding = decide(relation.tally, relation.lean);
  return assessment;
}

Result<Assessment> assess(const Poll& poll, const Options& options) {
  const PollMatrix dealt = to_matrix(poll, v1::SCORING_HELD_OUT, fold_seed_of(options.seed));
  const auto solution = AlternatingLeastSquares().solve(dealt.matrix, options);
  CROSSCHECK_TRY(solution);
  const auto factors = to_fixed_point(dealt.matrix, *solution);
  CROSSCHECK_TRY(factors);
  Assessment assessment;
  with_threads(options.threads, [&] { assessment = assess(poll, dealt, *factors, mark_rows(dealt.matrix, *factors)); });
  return assessment;
}

}  // namespace crosscheck::solver
