#include "lab/adversaries.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "lab/draws.h"

namespace crosscheck::lab {
namespace {

// Makes up ids that the table does not have yet.
class FreshIds {
 public:
  explicit FreshIds(std::string_view prefix) : prefix_(prefix) {}

  void avoid(const std::string& id) {
    if (id.starts_with(prefix_)) taken_.insert(id);
  }

  std::string next() {
    while (true) {
      std::string id = fmt::format("{}-{}", prefix_, ++count_);
      if (!taken_.contains(id)) return id;
    }
  }

 private:
  std::string_view prefix_;
  std::unordered_set<std::string> taken_;
  size_t count_ = 0;
};

class Recruiter {
 public:
  Recruiter(VoteTable& table, const AdversaryRequest& request)
      : table_(table),
        request_(request),
        random_(request.seed),
        voter_ids_(name_of(request.kind)),
        relation_ids_(name_of(request.kind)) {
    for (const TableVoter& voter : table.voters) voter_ids_.avoid(voter.id);
    for (const std::string& relation : table.relations) relation_ids_.avoid(relation);
    while (spreads_votes() && table.relations.size() < request.votes_each) add_relation();
    shared_relations_.resize(table.relations.size());
    std::iota(shared_relations_.begin(), shared_relations_.end(), 0);
    ring_votes_.resize(table.relations.size());
    std::ranges::generate(ring_votes_, [&] { return draw_vote(random_); });
  }

  void add_account(std::span<const uint32_t> patterns) {
    const std::vector<TableVote> votes = choose_relations(table_.votes_of(patterns[random_() % patterns.size()]));
    const auto voter = static_cast<uint32_t>(table_.voters.size());
    table_.voters.push_back(
        {.id = voter_ids_.next(), .stake = request_.stake, .kind = std::string(name_of(request_.kind))});
    const int8_t habit = draw_vote(random_);
    for (const TableVote& vote : votes) {
      table_.votes.push_back({.voter = voter, .relation = vote.relation, .value = choose_value(vote, habit)});
    }
  }

 private:
  bool spreads_votes() const {
    const Adversary kind = request_.kind;
    return request_.votes_each > 0 && (kind == Adversary::random || kind == Adversary::constant ||
                                       kind == Adversary::mostly_zero || kind == Adversary::ring);
  }

  uint32_t add_relation() {
    table_.relations.push_back(relation_ids_.next());
    return static_cast<uint32_t>(table_.relations.size() - 1);
  }

  // In ascending order, with the pattern's values where it has them.
  std::vector<TableVote> choose_relations(std::span<const TableVote> pattern) {
    std::vector<TableVote> votes;
    if (request_.kind == Adversary::private_relation) {
      votes.resize(request_.votes_each > 0 ? request_.votes_each : pattern.size());
      for (TableVote& vote : votes) vote.relation = add_relation();
    } else if (spreads_votes()) {
      std::vector<uint32_t> relations;
      std::ranges::sample(shared_relations_, std::back_inserter(relations), request_.votes_each, random_);
      for (const uint32_t relation : relations) votes.push_back({.relation = relation});
    } else if (request_.kind == Adversary::ten_vote) {
      std::ranges::sample(pattern, std::back_inserter(votes), scoring::min_row_votes, random_);
    } else {
      votes.assign(pattern.begin(), pattern.end());
    }
    return votes;
  }

  int8_t choose_value(const TableVote& of_pattern, int8_t habit) {
    switch (request_.kind) {
      case Adversary::constant:
        return habit;
      case Adversary::mostly_zero: {
        const uint64_t draw = random_() % 20;
        return static_cast<int8_t>((draw == 0 ? 1 : 0) - (draw == 1 ? 1 : 0));
      }
      case Adversary::copying:
        return of_pattern.value;
      case Adversary::contrarian:
        return static_cast<int8_t>(-of_pattern.value);
      case Adversary::ring:
        return ring_votes_[of_pattern.relation];
      default:
        return draw_vote(random_);
    }
  }

  VoteTable& table_;
  const AdversaryRequest& request_;
  Random random_;
  FreshIds voter_ids_;
  FreshIds relation_ids_;
  std::vector<uint32_t> shared_relations_;
  std::vector<int8_t> ring_votes_;
};

}  // namespace

std::string_view name_of(Adversary kind) {
  constexpr std::array<std::string_view, all_adversaries.size()> names{
      "random", "constant", "mostly-zero", "ten-vote", "private-relation", "copying", "contrarian", "ring"};
  return names[static_cast<size_t>(kind)];
}

Verdict add_adversaries(VoteTable& table, const AdversaryRequest& request) {
  std::vector<uint32_t> patterns;
  for (uint32_t voter = 0; voter < table.voters.size(); ++voter) {
    const bool is_staked = table.voters[voter].stake != Amount{};
    if (is_staked && table.votes_of(voter).size() >= scoring::min_row_votes) patterns.push_back(voter);
  }
  if (patterns.empty()) {
    return reject(Code::out_of_range, "no voter has the stake and the {} votes that a grade needs",
                  scoring::min_row_votes);
  }
  Recruiter recruiter(table, request);
  for (size_t account = 0; account < request.accounts; ++account) recruiter.add_account(patterns);
  return {};
}

}  // namespace crosscheck::lab
