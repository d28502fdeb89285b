#include "credibility/standing.h"

#include "credibility/schedule.h"

namespace crosscheck::credibility {
namespace {

constexpr double term_scale = 1U << 24U;
/// Two machines may round a power differently.
constexpr int64_t tolerance_millionths = 2;

}  // namespace

Bytes Inputs::encode() const { return Bytes(view_of(std::span(network))).append(view_of(std::span(results))); }

std::optional<Inputs> Inputs::decode(ByteView bytes, size_t scores) {
  if (bytes.size() != sizeof(Sums) + scores * sizeof(int32_t)) return std::nullopt;
  Inputs inputs{load<Sums>(bytes)};
  for (size_t offset = sizeof(Sums); offset < bytes.size(); offset += sizeof(int32_t)) {
    inputs.results.push_back(load<int32_t>(bytes, offset));
    if (inputs.results.back() < no_result || std::cmp_greater(inputs.results.back(), million)) return std::nullopt;
  }
  return inputs;
}

Sums to_sums(const Terms& terms) {
  Sums sums;
  std::ranges::transform(terms, sums.begin(), [](double term) { return std::llround(term * term_scale); });
  return sums;
}

Terms to_terms(const Sums& sums) {
  Terms terms;
  std::ranges::transform(sums, terms.begin(), [](int64_t sum) { return static_cast<double>(sum) / term_scale; });
  return terms;
}

int64_t largest_term() { return static_cast<int64_t>(max_list_scores * term_scale); }

int32_t result_of(const Sums& sums, uint32_t count) { return to_millionths(item_result(to_terms(sums), count, {})); }

void work_out(v1::ScoreStanding& standing, const v1::ScoreList& list, const Inputs& inputs) {
  std::vector<Rated> rated;
  for (int index = 0; index < list.scores_size(); ++index) {
    const int32_t result = inputs.results[index];
    if (result != Inputs::no_result) rated.push_back({to_fraction(list.scores(index)), to_fraction(result)});
  }
  Standing judged = rated.empty() ? Standing{} : judge_annotator(rated, {});
  // So that nothing is gained by claiming to have missed the results that one disagrees with.
  if (standing.pass() > 0) judged.weight *= static_cast<double>(rated.size()) / list.scores_size();
  const NetworkMeans means = network_means(to_terms(inputs.network), {});

  *standing.mutable_list() = list.head();
  standing.set_bias(to_millionths(judged.bias));
  standing.set_weight(to_millionths(judged.weight));
  standing.set_mean_bias(to_millionths(means.bias));
  standing.set_mean_score(to_millionths(means.score));
  standing.set_mean_weight(to_millionths(means.weight));
  standing.set_inputs_hash(sha256(inputs.encode()).str());
}

Hash digest_of(const v1::ScoreStanding& standing) {
  static const Hasher tag = Hasher::tagged("crosscheck/score-standing");
  Hasher hasher = tag;
  hasher.add(digest_of(standing.list())).add_integer(standing.epoch()).add_integer(standing.pass());
  hasher.add_integer(standing.stake()).add_integer(standing.bias()).add_integer(standing.weight());
  hasher.add_integer(standing.mean_bias()).add_integer(standing.mean_score()).add_integer(standing.mean_weight());
  return hasher.add_sized(standing.inputs_hash()).add_sized(standing.steward()).finish();
}

bool is_signed(const v1::ScoreStanding& standing, const Hash& digest, Notary& notary) {
  const auto is_in_range = [](int64_t millionths) { return std::abs(millionths) <= million; };
  const std::array<int64_t, 6> numbers{standing.stake(),     standing.bias(),       standing.weight(),
                                       standing.mean_bias(), standing.mean_score(), standing.mean_weight()};
  return std::ranges::all_of(numbers, is_in_range) && standing.inputs_hash().size() == Hash::size &&
         is_counted(standing.list().count(), {}) && notary.verify(standing.steward(), digest, standing.signature()) &&
         is_signed(standing.list(), notary);
}

Sums sums_of(const v1::ScoreContribution& contribution) {
  const v1::ScoreStanding& given = contribution.standing();
  const Standing standing{to_fraction(given.bias()), to_fraction(given.weight())};
  const double stake = to_fraction(given.stake());
  if (is_network_pass(given.pass())) {
    const double total = to_fraction(static_cast<int64_t>(given.list().total()));
    return to_sums(network_terms(standing, stake, given.list().count(), total));
  }
  const NetworkMeans means{to_fraction(given.mean_bias()), to_fraction(given.mean_score()),
                           to_fraction(given.mean_weight())};
  return to_sums(item_terms(to_fraction(contribution.score()), standing, stake, means, {}));
}

Finding check_workings(const v1::ScoreWorkings& workings, Notary& notary) {
  const v1::ScoreStanding& claimed = workings.standing();
  if (!is_signed(claimed, digest_of(claimed), notary) || !check_list(workings.list(), notary) ||
      digest_of(workings.list().head()) != digest_of(claimed.list()) ||
      sha256(workings.inputs()).view() != claimed.inputs_hash()) {
    return Finding::unproved;
  }
  const auto inputs = Inputs::decode(workings.inputs(), workings.list().scores_size());
  if (!inputs) return Finding::lie;
  v1::ScoreStanding right = claimed;
  work_out(right, workings.list(), *inputs);
  const auto agree = [](int64_t one, int64_t other) { return std::abs(one - other) <= tolerance_millionths; };
  const bool is_sound = agree(right.bias(), claimed.bias()) && agree(right.weight(), claimed.weight()) &&
                        agree(right.mean_bias(), claimed.mean_bias()) &&
                        agree(right.mean_score(), claimed.mean_score()) &&
                        agree(right.mean_weight(), claimed.mean_weight());
  return is_sound ? Finding::sound : Finding::lie;
}

}  // namespace crosscheck::credibility
