// On small matrices, every node of every tree is falsified in turn, and every leaf is falsely challenged.

#include <random>

#include "tests/contracts/common.h"
#include "workers/moves.h"

namespace crosscheck::testing {
namespace {

enum class Manner : uint8_t { silent, stalling, random, consistent };

/// A node of a tree. In the error tree, a node with a row lies among that voter's votes.
struct Place {
  std::optional<uint32_t> row;
  LeafRange range;

  friend bool operator==(const Place&, const Place&) = default;
};

/// One of a bid's trees as the players see it, with at most one sum or hash falsified and all above it made to fit.
class TreeView {
 public:
  TreeView(const Workings& workings, v1::Target target, const Signature& salt)
      : workings_(&workings), target_(std::move(target)), salt_(salt) {}

  const SumTreeKind& kind() const { return contracts::kind_of(target_); }
  size_t sums() const { return (kind().node_bytes() - Hash::size) / sizeof(int64_t); }
  Place root() const {
    return entered({{}, {0, target_.tree() == v1::TREE_V ? workings_->matrix->columns : workings_->matrix->rows()}});
  }

  std::vector<Place> below(const Place& place, unsigned levels) const {
    std::vector<Place> places;
    for (const LeafRange range : descendants_of(place.range, levels)) places.push_back(entered({place.row, range}));
    return places;
  }

  std::vector<Place> every_place() const {
    std::vector<Place> places{root()};
    for (size_t index = 0; index < places.size(); ++index) {
      if (places[index].range.size() > 1) std::ranges::copy(below(places[index], 1), std::back_inserter(places));
    }
    return places;
  }

  static bool holds(const Place& outer, const Place& inner) {
    const LeafRange range = inner.row && !outer.row ? LeafRange{*inner.row, *inner.row + 1} : inner.range;
    return (!outer.row || outer.row == inner.row) && outer.range.first <= range.first && range.last <= outer.range.last;
  }

  /// `part` is a sum's index or, past the last, the hash.
  void falsify(const Place& place, size_t part) { lie_ = {place, part}; }

  SumNode node(const Place& place) const {
    if (lie_ && place != lie_->first && holds(place, lie_->first)) {
      const auto children = below(place, 1);
      return kind().parent(node(children[0]), node(children[1])).value();
    }
    SumNode node = true_node(place);
    if (lie_ && place == lie_->first) {
      lie_->second < sums() ? void(--node.sums.at(lie_->second)) : void(node.hash.bytes[0] ^= 1U);
    }
    return node;
  }

 private:
  Place entered(const Place& place) const {
    if (target_.tree() != v1::TREE_ERROR || place.row || place.range.size() > 1) return place;
    const auto row = static_cast<uint32_t>(place.range.first);
    return {row, {0, workings_->matrix->votes(row)}};
  }

  SumNode true_node(const Place& place) const {
    if (target_.tree() == v1::TREE_ERROR) return workings_->errors.nodes(place.row, {&place.range, 1}).front().value();
    if (contracts::is_custody(target_)) return workings_->custody_tree(target_.tree(), salt_).node(place.range);
    return workings_->factor_tree(target_.tree()).node(place.range);
  }

  const Workings* workings_;
  v1::Target target_;
  Signature salt_;
  std::optional<std::pair<Place, size_t>> lie_;
};

Place place_of(const v1::Dispute& dispute) {
  const v1::Position& position = dispute.position();
  return {position.has_row() ? std::optional(position.row()) : std::nullopt, contracts::range_of(position)};
}

std::vector<CourtPlan> small_shapes() {
  CourtPlan plan{.attesters = {"attester"}, .others = {"solver", "validator"}};
  for (const auto setter :
       {&v1::Parameters::set_bid_blocks, &v1::Parameters::set_open_blocks, &v1::Parameters::set_attest_blocks,
        &v1::Parameters::set_salt_blocks, &v1::Parameters::set_challenge_blocks, &v1::Parameters::set_move_blocks}) {
    (plan.parameters.*setter)(2);
  }
  std::vector<CourtPlan> plans;
  const auto add = [&](std::vector<uint32_t> lengths, uint32_t relations) {
    plan.lengths = std::move(lengths);
    plan.relations = relations;
    plan.parameters.set_scoring(plans.size() % 4 == 3 ? v1::SCORING_PAPER : v1::SCORING_HELD_OUT);
    plans.push_back(plan);
  };
  for (uint32_t votes = 10; votes <= 17; ++votes) {
    add({votes}, votes);
    add({votes, 10}, 17);
    add({11, votes, 27 - votes}, votes + 9);
  }
  // These are deep enough to take two moves among the voters, or among the votes.
  add(std::vector<uint32_t>(17, 10), 12);
  add({33}, 33);
  return plans;
}

class EveryLie : public ::testing::TestWithParam<std::tuple<Manner, int>> {
 protected:
  static v1::Target target() {
    const std::array targets{target_of(0, v1::TREE_ERROR), target_of(0, v1::TREE_U), target_of(0, v1::TREE_V),
                             target_of(0, v1::TREE_U, address_of("attester").view()),
                             target_of(0, v1::TREE_V, address_of("attester").view())};
    return targets.at(std::get<1>(GetParam()));
  }
  static std::string defender() { return contracts::is_custody(target()) ? "attester" : "solver"; }
  static Signature salt() { return key_of("attester").sign(contracts::salt_digest(local_chain_id, 1, 0)); }

  /// Takes the chain to a challenge of a tree that has this root.
  static void open_dispute(LocalChain& chain, const Workings& workings, const TreeView& view) {
    const Bytes root = view.kind().encode(view.node(view.root()));
    const v1::Tree tree = target().tree();
    v1::Solution solution = workings.solution().value();
    if (!contracts::is_custody(target())) {
      *(tree == v1::TREE_ERROR ? solution.mutable_error_root()
                               : (tree == v1::TREE_U ? solution.mutable_u_root() : solution.mutable_v_root())) = root;
    }
    make_bids(chain, {{"solver", solution}});
    v1::Message answer = attestation(chain, "attester", &workings);
    if (contracts::is_custody(target())) {
      v1::Answer& roots = *answer.mutable_attest()->mutable_answers(0);
      *(tree == v1::TREE_U ? roots.mutable_u_custody() : roots.mutable_v_custody()) = root;
    }
    must(chain.put("attester", answer));
    reveal_salts(chain, {"attester"});
    must(challenge(chain, "validator", target()));
    chain.end_block();
  }

  /// Plays the dispute and its round out. The honest side's every move must be accepted.
  void play(LocalChain& chain, const Workings& workings, const std::string& honest, const std::string& liar,
            const std::function<v1::Message(const v1::Dispute&)>& lie) {
    const Manner manner = std::get<0>(GetParam());
    for (v1::Dispute dispute = chain.dispute(0); dispute.outcome() == v1::OUTCOME_OPEN; dispute = chain.dispute(0)) {
      if (contracts::awaits(dispute, address_of(honest))) {
        must(chain.put(honest, move_in(chain, 0, workings)));
      } else if (manner == Manner::random) {
        std::ignore = chain.put(liar, scrambled(lie(dispute)));
      } else if (manner == Manner::consistent ||
                 (manner == Manner::stalling && chain.height() + 1 == dispute.deadline())) {
        std::ignore = chain.put(liar, lie(dispute));
      }
      chain.end_block();
    }
    if (chain.cycle().stage() == v1::STAGE_CHALLENGE) chain.finish_stage();
    if (!chain.dispute(0).timed_out()) ++decided_at_a_leaf_;
  }

  void expect_depth_reached() const { EXPECT_EQ(decided_at_a_leaf_ > 0, std::get<0>(GetParam()) != Manner::silent); }

 private:
  v1::Message scrambled(v1::Message move) {
    const auto spoil = [&](Bytes& bytes) {
      if (random_() % 3 == 0) bytes[random_() % bytes.size()] ^= 1;
    };
    if (move.has_pick_node()) move.mutable_pick_node()->set_index(random_() % 17);
    if (move.has_open_node()) spoil(*move.mutable_open_node()->mutable_nodes());
    if (move.show_leaf().has_u_row()) spoil(*move.mutable_show_leaf()->mutable_u_row()->mutable_factors());
    if (move.show_leaf().has_v_row()) spoil(*move.mutable_show_leaf()->mutable_v_row()->mutable_factors());
    return move;
  }

  std::mt19937 random_{1};
  int decided_at_a_leaf_ = 0;
};

}  // namespace

TEST_P(EveryLie, OfADefenderLoses) {
  const bool custody = contracts::is_custody(target());
  for (const CourtPlan& plan : small_shapes()) {
    LocalChain start = court(plan);
    const Workings workings = arbitrary_workings(start);
    TreeView view(workings, target(), salt());
    for (const Place& place : view.every_place()) {
      for (size_t part = 0; part <= view.sums(); ++part) {
        view.falsify(place, part);
        LocalChain chain = start;
        open_dispute(chain, workings, view);
        play(chain, workings, "validator", defender(), [&](const v1::Dispute& dispute) {
          v1::Message move = move_in(chain, 0, workings);
          if (!move.has_open_node()) return move;
          move.mutable_open_node()->clear_nodes();
          for (const Place& shown : view.below(place_of(dispute), contracts::levels_per_move)) {
            *move.mutable_open_node()->mutable_nodes() += view.kind().encode(view.node(shown));
          }
          return move;
        });
        ASSERT_EQ(chain.dispute(0).outcome(), v1::OUTCOME_CHALLENGER_WON) << chain.dispute(0).DebugString();
        ASSERT_NE(chain.cycle().stage(), v1::STAGE_SETTLED);
        ASSERT_EQ(chain.wealth(defender()), poorer_by(custody ? 1'000 : 10'000));
        ASSERT_EQ(chain.wealth("validator"), richer_by(custody ? 500 : 5'000));
        ASSERT_EQ(chain.wealth(custody ? "solver" : "attester"), opening_balance);
        ASSERT_EQ(chain.total_at_risk(), Amount{});
        ASSERT_TRUE(chain.supply_balances());
      }
    }
  }
  expect_depth_reached();
}

TEST_P(EveryLie, OfAChallengerLoses) {
  for (const CourtPlan& plan : small_shapes()) {
    LocalChain start = court(plan);
    const Workings workings = arbitrary_workings(start);
    const TreeView view(workings, target(), salt());
    open_dispute(start, workings, view);
    for (const Place& leaf : view.every_place()) {
      if (leaf.range.size() > 1) continue;
      LocalChain chain = start;
      play(chain, workings, defender(), "validator", [&](const v1::Dispute& dispute) {
        const auto shown = view.below(place_of(dispute), contracts::levels_per_move);
        return pick_in(chain, 0, std::ranges::find_if(shown, [&](const Place& place) {
                                   return TreeView::holds(place, leaf);
                                 }) - shown.begin());
      });
      ASSERT_EQ(chain.dispute(0).outcome(), v1::OUTCOME_DEFENDER_WON) << chain.dispute(0).DebugString();
      ASSERT_TRUE(std::get<0>(GetParam()) != Manner::consistent || place_of(chain.dispute(0)) == leaf);
      ASSERT_EQ(chain.cycle().stage(), v1::STAGE_SETTLED);
      ASSERT_EQ(chain.wealth("validator"), poorer_by(100));
      ASSERT_EQ(chain.wealth(defender()), richer_by(550));
      ASSERT_EQ(chain.total_at_risk(), Amount{});
      ASSERT_TRUE(chain.supply_balances());
    }
  }
}

std::string manner_and_tree(const ::testing::TestParamInfo<EveryLie::ParamType>& info) {
  const std::array manners{"Silent", "Stalling", "Random", "Consistent"};
  const std::array trees{"Errors", "U", "V", "CustodyOfU", "CustodyOfV"};
  return fmt::format("{}On{}", manners.at(static_cast<size_t>(std::get<0>(info.param))),
                     trees.at(std::get<1>(info.param)));
}

INSTANTIATE_TEST_SUITE_P(Trees, EveryLie,
                         ::testing::Combine(::testing::Values(Manner::silent, Manner::stalling, Manner::random,
                                                              Manner::consistent),
                                            ::testing::Range(0, 5)),
                         manner_and_tree);

TEST(Overflow, CountsAgainstTheDefender) {
  LocalChain chain = court();
  const Workings modest = arbitrary_workings(chain);
  scoring::Factors factors = *modest.factors;
  std::fill_n(factors.u.begin(), factors.width(), scoring::max_factor);
  std::fill_n(factors.v.begin(), factors.width(), scoring::max_factor);
  const Workings truth = must(Workings::of(modest.matrix, factors));
  ASSERT_FALSE(truth.errors.root());

  // The lie is true wherever the truth can be written down.
  Workings lie = truth;
  lie.errors = workers::ErrorTree(truth.matrix->rows(), [&](uint32_t row) {
    auto leaves = scoring::error_leaves(*truth.matrix, *truth.factors, row);
    for (auto& leaf : leaves) leaf = leaf.value_or(SumNode{});
    return leaves;
  });
  make_bids(chain, {{"solver", lie.solution().value()}});
  attest_all(chain, CourtPlan().attesters, &truth);
  must(challenge(chain, "validator", target_of(0, v1::TREE_ERROR)));
  for (chain.end_block(); chain.dispute(0).outcome() == v1::OUTCOME_OPEN;) {
    const bool defends = contracts::is_defenders_move(chain.dispute(0));
    must(chain.send(defends ? "solver" : "validator", move_in(chain, 0, defends ? lie : truth)));
  }
  EXPECT_EQ(chain.wealth("solver"), poorer_by(10'000));
  EXPECT_FALSE(chain.dispute(0).timed_out());
}

}  // namespace crosscheck::testing
