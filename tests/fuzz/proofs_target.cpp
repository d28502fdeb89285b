#include <map>

#include "contracts/scoring/chunks.h"
#include "core/merkle.h"
#include "core/state_tree.h"
#include "tests/fuzz/target.h"

namespace crosscheck::fuzz {
namespace {

/// Not a power of two, so that the tree is ragged.
constexpr uint8_t proven_leaves = 13;

/// Its input is one byte of index, a leaf's hash and a proof.
Decoder merkle_decoder() {
  std::vector<Hash> leaves(proven_leaves);
  for (size_t index = 0; index < leaves.size(); ++index) leaves[index] = merkle::leaf_hash(std::to_string(index));
  std::vector<Bytes> truths;
  for (uint8_t index = 0; index < proven_leaves; ++index) {
    Bytes& truth = truths.emplace_back(static_cast<char>(index) + leaves[index].str());
    for (const Hash& sibling : merkle::prove(leaves, index)) truth += sibling.view();
  }
  return {"RFC 6962 proof", truths, [truths, root = merkle::root(leaves)](ByteView input) {
            if (input.size() <= Hash::size || input.size() % Hash::size != 1) return false;
            const auto index = load<uint8_t>(input);
            const auto proof = scoring::unpack<Hash>(input.substr(1 + Hash::size));
            const bool accepted = merkle::verify(root, proven_leaves, index, load<Hash>(input, 1), proof);
            invariant(accepted == (index < proven_leaves && input == truths[index]), "only the true proof passes");
            return accepted;
          }};
}

/// Its input is one byte that picks a node of the tree, that node and a proof.
Decoder sum_tree_decoder() {
  std::vector<SumNode> leaves(proven_leaves);
  for (int64_t index = 0; index < proven_leaves; ++index) {
    leaves[index] = {{index, -index, INT64_MAX / 16, INT64_MIN / 16}, sha256(std::to_string(index))};
  }
  const SumTree tree = SumTree::build(scoring::error_tree(), leaves).value();
  std::vector<LeafRange> ranges;
  std::vector<Bytes> truths;
  for (const unsigned levels : {0, 2, 4}) {
    for (const LeafRange range : descendants_of({0, proven_leaves}, levels)) {
      truths.push_back(static_cast<char>(ranges.size()) + tree.kind().encode(tree.node(range)) + tree.prove(range));
      ranges.push_back(range);
    }
  }
  return {"sum-tree proof", truths, [tree, ranges, truths](ByteView input) {
            const SumTreeKind& kind = tree.kind();
            if (input.empty() || load<uint8_t>(input) >= ranges.size()) return false;
            const auto index = load<uint8_t>(input);
            const auto node = kind.decode(input.substr(1, kind.node_bytes()));
            const bool accepted = node && kind.verify(tree.root(), proven_leaves, ranges[index], *node,
                                                      input.substr(1 + kind.node_bytes()));
            invariant(accepted == (input == truths[index]), "only the true node and proof pass");
            return accepted;
          }};
}

Decoder chunk_decoder() {
  constexpr uint32_t rows = scoring::rows_per_chunk + 3;
  std::vector<int32_t> factors(rows);
  std::vector<SumNode> leaves(rows);
  for (uint32_t row = 0; row < rows; ++row) {
    factors[row] = static_cast<int32_t>(row * 61) - 30'000;
    leaves[row] = scoring::factor_leaf(std::span(factors).subspan(row, 1)).value();
  }
  const SumTree tree = SumTree::build(scoring::factor_tree(), leaves).value();
  const std::vector truths{scoring::make_chunk(tree, factors, 0), scoring::make_chunk(tree, factors, 1)};
  return {"factor chunk",
          {truths[0].SerializeAsString(), truths[1].SerializeAsString()},
          [truths, root = scoring::MatrixRoot{tree.root(), rows, 1}](ByteView input) {
            auto chunk = parsed<v1::FactorChunk>(input);
            if (!chunk || !scoring::check_chunk(root, *chunk)) return false;
            chunk->DiscardUnknownFields();
            invariant(same(*chunk, truths.at(chunk->index())), "only the true chunk passes");
            return true;
          }};
}

using Records = std::map<Bytes, Bytes, std::less<>>;

StateTree::Lookup lookup_in(const Records& records) {
  return [&records](ByteView key) {
    const auto found = records.find(key);
    return found == records.end() ? std::nullopt : std::optional(found->second);
  };
}

Decoder state_proof_decoder() {
  constexpr int keys = 8;
  Records state;
  std::vector<StateLeaf> leaves;
  for (int number = 0; number < keys; ++number) {
    const Bytes key = std::to_string(number);
    leaves.push_back(StateLeaf::of(key, state[key] = "value " + key));
  }
  Records pages;
  StateTree tree(lookup_in(pages), size_t{1} << 24U);
  for (const PageWrite& write : tree.update(leaves)) {
    if (write.value) pages[write.key] = *write.value;
  }
  std::vector<Bytes> seeds(size_t{4} * keys);
  for (size_t number = 0; number < seeds.size(); ++number) {
    seeds[number] = tree.prove(std::to_string(number), lookup_in(state)).SerializeAsString();
  }
  return {"ICS-23 proof", seeds, [state, root = tree.root()](ByteView input) {
            const auto proof = parsed<ics23::Proof>(input);
            if (!proof) return false;
            for (const auto& [key, value] : state) {
              invariant(!ics23::verify_absence(*proof, root, key), "no key of the state is proven absent");
            }
            const ics23::ExistenceProof& shown = proof->exist();
            if (!ics23::verify_presence(*proof, root, shown.key(), shown.value())) {
              return ics23::verify_absence(*proof, root, proof->nonexist().key()).has_value();
            }
            invariant(lookup_in(state)(shown.key()) == shown.value(), "what is proven present is in the state");
            return true;
          }};
}

Decoder state_page_decoder() {
  constexpr unsigned depth = 0;
  StatePage page{depth};
  for (const ByteView key : {"a", "b", "c"}) page.change(StateLeaf::of(key, "value"));
  page.has_child[0] = true;
  page.nodes[StatePage::slots] = {Subtree::Kind::fork, sha256("child")};
  return {"state page", {page.encode()}, [](ByteView input) {
            try {
              invariant(StatePage::decode(input, depth)->encode() == input, "a page can be written as it was read");
              return true;
            } catch (const std::runtime_error&) {
              return false;
            }
          }};
}

}  // namespace

Target proofs_target() {
  return {merkle_decoder(), sum_tree_decoder(), chunk_decoder(), state_proof_decoder(), state_page_decoder()};
}

}  // namespace crosscheck::fuzz
