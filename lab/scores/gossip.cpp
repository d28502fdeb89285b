#include <oneapi/tbb/parallel_for.h>

#include <ranges>

#include "credibility/schedule.h"
#include "lab/scores/simulation.h"

namespace crosscheck::lab {
namespace {

using credibility::Terms;

/// The gossip gets as few rounds as bring it this close to the central results.
constexpr double gossip_goal = 0.002;
constexpr uint32_t most_rounds_per_sum = 50;

/// Push-sum (Kempe, Dobra and Gehrke): each round a peer keeps half of all it holds and sends half to a random other.
/// That is linear, so it is enough to follow what share of each starting peer's terms each peer holds.
class PushSum {
 public:
  explicit PushSum(ScoreWorld& world)
      : world_(&world),
        sources_(std::min<size_t>(world.matrix->rows.size(), world.request.peers)),
        online_(world.online_peers()),
        held_(world.request.peers, std::vector<float>(sources_ + 1)) {
    for (const size_t peer : online_) {
      held_[peer].back() = 1;
      if (peer < sources_) held_[peer][peer] = 1;
    }
  }

  void run_round() {
    for (auto& shares : held_) std::ranges::transform(shares, shares.begin(), [](float share) { return share / 2; });
    const auto sent = held_;
    for (const size_t from : online_) {
      const size_t to = online_[world_->random() % online_.size()];
      if (world_->send(from, to)) std::ranges::transform(held_[to], sent[from], held_[to].begin(), std::plus());
    }
  }

  /// How many times one annotator's terms count in the sums that another sees. It tends to 1.
  double factor(size_t viewer, size_t source) const {
    const std::vector<float>& shares = held_[world_->peer_of(viewer)];
    return shares[world_->peer_of(source)] / shares.back() * static_cast<double>(online_.size());
  }

 private:
  ScoreWorld* world_;
  size_t sources_;
  std::vector<size_t> online_;
  /// By peer. The last share is of a 1 that every peer starts with, by which the others are scaled.
  std::vector<std::vector<float>> held_;
};

/// ScoreFinder with the tree's passes, in which each annotator sees each sum as the gossip has left it.
class GossipRun {
 public:
  GossipRun(const ScoreWorld& world, const PushSum& gossip)
      : rows_(&world.matrix->rows), gossip_(&gossip), scorers_(world.matrix->items), views_(rows_->size()) {
    for (size_t annotator = 0; annotator < rows_->size(); ++annotator) {
      if (!world.is_online[world.peer_of(annotator)] || !credibility::is_counted(row(annotator).size(), {})) continue;
      counted_.push_back(annotator);
      for (const auto& [item, value] : row(annotator)) {
        scorers_[item].push_back({annotator, value});
        views_[annotator].rated.push_back({value});
      }
    }
  }

  /// An item's result is what its first scorer makes it.
  void run(std::vector<double>& results) {
    for (uint32_t pass = 0; pass < credibility::passes; ++pass) {
      credibility::is_network_pass(pass) ? sum_network() : sum_items();
    }
    for (const size_t annotator : std::views::reverse(counted_)) {
      for (size_t index = 0; index < row(annotator).size(); ++index) {
        results[row(annotator)[index].item] = views_[annotator].rated[index].result;
      }
    }
  }

 private:
  struct Scorer {
    size_t annotator = 0;
    double score = 0;
    Terms terms{};
  };

  struct View {
    std::vector<credibility::Rated> rated;
    credibility::Standing standing;
    credibility::NetworkMeans means;
  };

  const std::vector<credibility::Score>& row(size_t annotator) const { return (*rows_)[annotator]; }

  /// The terms as one annotator sees them, and how many scores it takes them for.
  std::pair<Terms, double> seen_by(size_t viewer, std::span<const Scorer> scorers) const {
    Terms sum{};
    double count = 0;
    for (const Scorer& scorer : scorers) {
      const double factor = gossip_->factor(viewer, scorer.annotator);
      for (size_t index = 0; index < sum.size(); ++index) sum[index] += factor * scorer.terms[index];
      count += factor;
    }
    return {sum, count};
  }

  void sum_network() {
    std::vector<Scorer> all;
    for (const size_t annotator : counted_) {
      View& view = views_[annotator];
      view.standing = credibility::judge_annotator(view.rated, {});
      const double total = credibility::total_of(row(annotator));
      all.push_back({annotator, 0, credibility::network_terms(view.standing, 1, view.rated.size(), total)});
    }
    for (const size_t annotator : counted_) {
      views_[annotator].means = credibility::network_means(seen_by(annotator, all).first, {});
    }
  }

  void sum_items() {
    for (auto& scorers : scorers_) {
      for (auto& [annotator, score, terms] : scorers) {
        terms = credibility::item_terms(score, views_[annotator].standing, 1, views_[annotator].means, {});
      }
    }
    tbb::parallel_for(size_t{0}, counted_.size(), [&](size_t place) {
      const size_t annotator = counted_[place];
      for (size_t index = 0; index < row(annotator).size(); ++index) {
        const auto [sum, count] = seen_by(annotator, scorers_[row(annotator)[index].item]);
        views_[annotator].rated[index].result = credibility::item_result(sum, count, {});
      }
    });
  }

  const std::vector<std::vector<credibility::Score>>* rows_;
  const PushSum* gossip_;
  std::vector<size_t> counted_;
  std::vector<std::vector<Scorer>> scorers_;
  std::vector<View> views_;
};

}  // namespace

void simulate_gossip(ScoreWorld& world) {
  PushSum gossip(world);
  uint32_t rounds_per_sum = 0;
  do {
    gossip.run_round();
    // No sum can have reached every peer sooner.
    if (++rounds_per_sum + 1 < std::bit_width(world.request.peers)) continue;
    GossipRun(world, gossip).run(world.outcome.results);
  } while (world.rmse_to_central() > gossip_goal && rounds_per_sum < most_rounds_per_sum);
  world.outcome.rounds = rounds_per_sum * credibility::passes;
  for (uint32_t& messages : world.outcome.messages) messages *= credibility::passes;
}

}  // namespace crosscheck::lab
