#include "workers/moves.h"

#include <algorithm>

#include "contracts/judge/traversal.h"

namespace crosscheck::workers {
namespace {

/// The tree of a dispute that is not about errors.
const SumTree& tree_of_rows(const v1::Draw& draw, const v1::Target& target, const Workings& workings) {
  if (!contracts::is_custody(target)) return workings.factor_tree(target.tree());
  return workings.custody_tree(target.tree(), Signature::of(contracts::find_seat(draw, target.attester())->salt()));
}

std::vector<MaybeNode> believed_nodes(const v1::Draw& draw, const v1::Dispute& dispute, const Workings& workings) {
  const v1::Position& position = dispute.position();
  const std::vector<LeafRange> ranges = contracts::nodes_to_show(position);
  if (dispute.target().tree() == v1::TREE_ERROR) {
    return workings.errors.nodes(position.has_row() ? std::optional(position.row()) : std::nullopt, ranges);
  }
  const SumTree& tree = tree_of_rows(draw, dispute.target(), workings);
  std::vector<MaybeNode> nodes;
  nodes.reserve(ranges.size());
  for (const LeafRange range : ranges) nodes.emplace_back(tree.node(range));
  return nodes;
}

void show_row(v1::ShowLeaf& show, const Workings& workings, v1::Tree tree, uint64_t index, bool with_proof) {
  v1::ProvenRow& row = tree == v1::TREE_U ? *show.mutable_u_row() : *show.mutable_v_row();
  row.set_factors(Bytes(view_of(workings.row(tree, index))));
  if (with_proof) row.set_proof(workings.factor_tree(tree).prove({index, index + 1}));
}

void show_leaf(v1::ShowLeaf& show, const v1::Draw& draw, const v1::Dispute& dispute, const Workings& workings) {
  const v1::Target& target = dispute.target();
  const v1::Position& position = dispute.position();
  if (target.tree() == v1::TREE_ERROR) {
    show_row(show, workings, v1::TREE_U, position.row(), true);
    show_row(show, workings, v1::TREE_V, workings.matrix->row(position.row())[position.first()].column(), true);
    return;
  }
  show_row(show, workings, target.tree(), position.first(), contracts::is_custody(target));
  if (dispute.sample())
    show.set_custody_proof(tree_of_rows(draw, target, workings).prove(contracts::range_of(position)));
}

}  // namespace

std::optional<v1::Message> next_move(uint64_t cycle, const v1::Draw& draw, const v1::Dispute& dispute,
                                     const Workings& workings) {
  const v1::Turn turn = contracts::turn_of(cycle, dispute);
  v1::Message move;
  if (contracts::is_at_leaf(dispute)) {
    *move.mutable_show_leaf()->mutable_turn() = turn;
    show_leaf(*move.mutable_show_leaf(), draw, dispute, workings);
    return move;
  }
  const SumTreeKind& kind = contracts::kind_of(dispute.target());
  const std::vector<MaybeNode> believed = believed_nodes(draw, dispute, workings);
  if (contracts::is_defenders_move(dispute)) {
    *move.mutable_open_node()->mutable_turn() = turn;
    for (const MaybeNode& node : believed) {
      if (!node) return std::nullopt;
      *move.mutable_open_node()->mutable_nodes() += kind.encode(*node);
    }
    return move;
  }
  // The nodes shown combine to one that is false, so one of them is false too.
  const std::vector<SumNode> shown = kind.decode_all(dispute.shown(), believed.size()).value();
  const auto differing = std::mismatch(believed.begin(), believed.end(), shown.begin()).first;
  if (differing == believed.end()) return std::nullopt;
  *move.mutable_pick_node()->mutable_turn() = turn;
  move.mutable_pick_node()->set_index(differing - believed.begin());
  return move;
}

}  // namespace crosscheck::workers
