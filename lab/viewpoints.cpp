#include "lab/viewpoints.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "lab/draws.h"

namespace crosscheck::lab {
namespace {

enum class Camp : uint8_t { majority, minority, random };

constexpr double minority_share = 0.3;
constexpr double random_share = 0.1;
constexpr double contested_share = 0.4;
constexpr double neutral_share = 0.1;
// How often an honest voter answers at random.
constexpr double slip_share = 0.1;
// The deviation of the logarithm of a voter's activity.
constexpr double activity_spread = 0.9;

// What the majority and the minority make of a relation.
using Stances = std::array<int8_t, 2>;

Verdict check_request(const ViewpointsRequest& request) {
  if (request.voters == 0 || request.relations == 0) {
    return reject(Code::out_of_range, "there must be at least one voter and one relation");
  }
  if (request.votes > max_generated_votes) {
    return reject(Code::out_of_range, "{} votes are more than the limit of {}", request.votes, max_generated_votes);
  }
  if (const uint64_t least = std::max(request.voters, request.relations); request.votes < least) {
    return reject(Code::out_of_range,
                  "{} votes cannot give one to each of {} voters and {} relations; ask for at least {}", request.votes,
                  request.voters, request.relations, least);
  }
  if (const uint64_t most = request.voters * request.relations; request.votes > most) {
    return reject(Code::out_of_range, "{} voters can cast at most {} votes on {} relations; ask for no more than that",
                  request.voters, most, request.relations);
  }
  return {};
}

// The shares are exact, so that even a small crowd has all three camps.
std::vector<Camp> deal_camps(size_t voters, Random& random) {
  const auto count = [&](double share) {
    return static_cast<size_t>(std::lround(share * static_cast<double>(voters)));
  };
  std::vector<Camp> camps(count(random_share), Camp::random);
  camps.insert(camps.end(), count(minority_share), Camp::minority);
  camps.resize(voters, Camp::majority);
  std::ranges::shuffle(camps, random);
  return camps;
}

TableVoter make_voter(size_t index, Camp camp, Random& random) {
  TableVoter voter{.id = fmt::format("v{}", index + 1),
                   .stake = Amount::tokens(static_cast<uint32_t>(1 + (random() % 5))),
                   .kind = camp == Camp::random ? "random" : "honest"};
  if (camp != Camp::random) voter.viewpoint = camp == Camp::majority ? "majority" : "minority";
  return voter;
}

Stances draw_stances(Random& random) {
  const int8_t side = random() % 2 == 0 ? 1 : -1;
  const double share = draw_share(random);
  if (share < neutral_share) return {0, 0};
  return {side, share < neutral_share + contested_share ? static_cast<int8_t>(-side) : side};
}

// Everyone casts half the mean, or enough to be graded if the mean allows. The rest go by activity, and what a
// voter has no room for is dealt again.
std::vector<uint64_t> deal_vote_counts(const ViewpointsRequest& request, Random& random) {
  const uint64_t mean = request.votes / request.voters;
  const uint64_t least = std::max(mean / 2, std::min<uint64_t>(mean, scoring::min_row_votes));
  std::vector<uint64_t> counts(request.voters, least);
  std::vector<double> activities(request.voters);
  std::lognormal_distribution<double> activity(0, activity_spread);
  std::ranges::generate(activities, [&] { return activity(random); });

  for (uint64_t left = request.votes - (least * request.voters); left > 0;) {
    const double votes_per_activity = static_cast<double>(left) / std::reduce(activities.begin(), activities.end());
    double due = 0;
    for (size_t voter = 0; voter < counts.size(); ++voter) {
      if (activities[voter] == 0) continue;
      due += activities[voter] * votes_per_activity;
      const double whole = std::max(std::round(due), 0.0);
      due -= whole;
      const uint64_t more = std::min({static_cast<uint64_t>(whole), request.relations - counts[voter], left});
      counts[voter] += more;
      left -= more;
      if (counts[voter] == request.relations) activities[voter] = 0;
    }
  }
  return counts;
}

// Chooses each voter's relations.
class RelationPicker {
 public:
  RelationPicker(const ViewpointsRequest& request, Random& random)
      : random_(random), by_popularity_(request.relations), chosen_(request.relations), votes_left_(request.votes) {
    std::iota(by_popularity_.begin(), by_popularity_.end(), 0);
    std::ranges::shuffle(by_popularity_, random);
    unvoted_ = by_popularity_;
  }

  // Different relations, in ascending order.
  std::vector<uint32_t> pick(uint64_t count) {
    std::vector<uint32_t> relations;
    relations.reserve(count);
    const auto choose = [&](uint32_t relation) {
      if (!chosen_[relation]) relations.push_back(relation);
      chosen_[relation] = true;
    };
    // One vote is set aside for each relation, and those are spread evenly over all the votes.
    for (uint64_t i = 0; i < count; ++i) {
      if (random_() % votes_left_-- >= unvoted_.size()) continue;
      choose(unvoted_.back());
      unvoted_.pop_back();
    }
    // Squaring makes a relation's chance fall with the root of its place in the order.
    while (relations.size() < count) {
      const double share = draw_share(random_);
      choose(by_popularity_[static_cast<size_t>(share * share * static_cast<double>(by_popularity_.size()))]);
    }
    for (const uint32_t relation : relations) chosen_[relation] = false;
    std::ranges::sort(relations);
    return relations;
  }

 private:
  Random& random_;
  std::vector<uint32_t> by_popularity_;
  std::vector<uint32_t> unvoted_;
  std::vector<bool> chosen_;
  uint64_t votes_left_;
};

}  // namespace

Result<VoteTable> generate_viewpoints(const ViewpointsRequest& request) {
  CROSSCHECK_TRY(check_request(request));
  Random random(request.seed);
  VoteTable table;
  std::vector<Stances> stances;
  for (size_t relation = 0; relation < request.relations; ++relation) {
    table.relations.push_back(fmt::format("r{}", relation + 1));
    stances.push_back(draw_stances(random));
  }

  const std::vector<Camp> camps = deal_camps(request.voters, random);
  const std::vector<uint64_t> counts = deal_vote_counts(request, random);
  RelationPicker picker(request, random);
  table.votes.reserve(request.votes);
  for (uint32_t voter = 0; voter < request.voters; ++voter) {
    const Camp camp = camps[voter];
    table.voters.push_back(make_voter(voter, camp, random));
    for (const uint32_t relation : picker.pick(counts[voter])) {
      const bool at_random = camp == Camp::random || draw_share(random) < slip_share;
      const int8_t value = at_random ? draw_vote(random) : stances[relation][static_cast<size_t>(camp)];
      table.votes.push_back({.voter = voter, .relation = relation, .value = value});
    }
  }
  return table;
}

}  // namespace crosscheck::lab
