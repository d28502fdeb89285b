#pragma once

#include "credibility/score_list.h"
#include "credibility/steps.h"
#include "crosscheck/v1/score_tree.pb.h"

/// A standing is a function of a list and of results that it names by their hash, so anyone can check it.
namespace crosscheck::credibility {

/// What a steward has learnt from the passes so far.
struct Inputs {
  static constexpr int32_t no_result = -1;

  Sums network{};
  /// For each score of the list, its item's latest result.
  std::vector<int32_t> results;

  Bytes encode() const;
  static std::optional<Inputs> decode(ByteView bytes, size_t scores);
};

/// Terms are added as integers, so that every host gets the same sum.
Sums to_sums(const Terms& terms);
Terms to_terms(const Sums& sums);
/// The most that one annotator adds to any sum.
int64_t largest_term();
/// From the sums of `count` scores in an item's tree.
int32_t result_of(const Sums& sums, uint32_t count);

/// Fills in all that follows from the list and the inputs. The standing's pass must be set.
void work_out(v1::ScoreStanding& standing, const v1::ScoreList& list, const Inputs& inputs);

Hash digest_of(const v1::ScoreStanding& standing);
/// Whether its numbers are in range, and its annotator and steward have signed.
bool is_signed(const v1::ScoreStanding& standing, const Hash& digest, Notary& notary);

/// What a contribution adds to the tree of its pass.
Sums sums_of(const v1::ScoreContribution& contribution);

enum class Finding : uint8_t {
  sound,
  /// What was shown is not what was signed, so it proves nothing.
  unproved,
  lie,
};

Finding check_workings(const v1::ScoreWorkings& workings, Notary& notary);

}  // namespace crosscheck::credibility
