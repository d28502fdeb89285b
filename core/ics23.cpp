#include "core/ics23.h"

#include <algorithm>
#include <ranges>

namespace crosscheck::ics23 {
namespace {

namespace wire = cosmos::ics23::v1;

constexpr ByteView leaf_prefix("\0", 1);
constexpr ByteView fork_prefix("\1", 1);
constexpr int max_depth = 256;

std::optional<Step> read_step(const wire::InnerOp& operation) {
  const ByteView prefix = operation.prefix();
  if (operation.hash() != wire::SHA256 || !prefix.starts_with(fork_prefix)) return std::nullopt;
  const ByteView before = prefix.substr(fork_prefix.size());
  const ByteView after = operation.suffix();
  if (before.empty() && after.size() == Hash::size) return Step{false, Hash::of(after)};
  if (after.empty() && before.size() == Hash::size) return Step{true, Hash::of(before)};
  return std::nullopt;
}

/// The steps from the root, if they lead from `root` to the proof's own key and value.
Result<std::vector<Step>> verified_steps(const ExistenceProof& proof, const Hash& root) {
  const wire::LeafOp& leaf = proof.leaf();
  if (leaf.hash() != wire::SHA256 || leaf.prehash_key() != wire::SHA256 || leaf.prehash_value() != wire::SHA256 ||
      leaf.length() != wire::NO_PREFIX || leaf.prefix() != leaf_prefix || proof.key().empty() ||
      proof.value().empty()) {
    return reject(Code::bad_proof, "the proof's leaf does not follow SmtSpec");
  }
  if (proof.path_size() > max_depth) return reject(Code::bad_proof, "the proof is over {} steps deep", max_depth);

  std::vector<Step> steps;
  Hash hash = leaf_hash(sha256(proof.key()), proof.value());
  for (const wire::InnerOp& operation : proof.path()) {
    const auto step = read_step(operation);
    if (!step) return reject(Code::bad_proof, "a step of the proof does not follow SmtSpec");
    hash = step->goes_right ? fork_hash(step->sibling, hash) : fork_hash(hash, step->sibling);
    steps.push_back(*step);
  }
  if (hash != root) return reject(Code::bad_proof, "the proof leads to another root");
  std::ranges::reverse(steps);
  return steps;
}

/// Whether no leaf lies further to that side.
bool is_outermost(std::span<const Step> steps, bool rightwards) {
  return std::ranges::all_of(steps,
                             [&](const Step& step) { return step.goes_right == rightwards || step.sibling == Hash{}; });
}

bool are_neighbours(std::span<const Step> left, std::span<const Step> right) {
  const auto [on_left, on_right] = std::ranges::mismatch(left, right, {}, &Step::goes_right, &Step::goes_right);
  return on_left != left.end() && on_right != right.end() && on_right->goes_right &&
         is_outermost({on_left + 1, left.end()}, true) && is_outermost({on_right + 1, right.end()}, false);
}

}  // namespace

Hash leaf_hash(const Hash& path, ByteView value) {
  return Hasher().add(leaf_prefix).add(path).add(sha256(value)).finish();
}

Hash fork_hash(const Hash& left, const Hash& right) {
  struct Preimage {
    char prefix;
    Hash left;
    Hash right;
  };
  const Preimage preimage{fork_prefix.front(), left, right};
  return sha256(view_of(std::span(&preimage, 1)));
}

ExistenceProof existence_proof(ByteView key, ByteView value, std::span<const Step> steps) {
  ExistenceProof proof;
  proof.set_key(Bytes(key));
  proof.set_value(Bytes(value));
  wire::LeafOp& leaf = *proof.mutable_leaf();
  leaf.set_hash(wire::SHA256);
  leaf.set_prehash_key(wire::SHA256);
  leaf.set_prehash_value(wire::SHA256);
  leaf.set_prefix(Bytes(leaf_prefix));
  for (const Step& step : std::views::reverse(steps)) {
    wire::InnerOp& operation = *proof.add_path();
    operation.set_hash(wire::SHA256);
    operation.set_prefix(Bytes(fork_prefix));
    (step.goes_right ? operation.mutable_prefix() : operation.mutable_suffix())->append(step.sibling.view());
  }
  return proof;
}

Verdict verify_presence(const Proof& proof, const Hash& root, ByteView key, ByteView value) {
  if (!proof.has_exist()) return reject(Code::bad_proof, "this is no proof of presence");
  if (proof.exist().key() != key) return reject(Code::bad_proof, "the proof is for another key");
  if (proof.exist().value() != value) return reject(Code::bad_proof, "the proof is for another value");
  CROSSCHECK_TRY(verified_steps(proof.exist(), root));
  return {};
}

Verdict verify_absence(const Proof& proof, const Hash& root, ByteView key) {
  const wire::NonExistenceProof& gap = proof.nonexist();
  if (!gap.has_left() && !gap.has_right()) return reject(Code::bad_proof, "this is no proof of absence");

  const Hash path = sha256(key);
  if ((gap.has_left() && sha256(gap.left().key()) >= path) || (gap.has_right() && sha256(gap.right().key()) <= path)) {
    return reject(Code::bad_proof, "the key does not lie between the proof's leaves");
  }
  const auto left = gap.has_left() ? verified_steps(gap.left(), root) : std::vector<Step>();
  const auto right = gap.has_right() ? verified_steps(gap.right(), root) : std::vector<Step>();
  CROSSCHECK_TRY(left);
  CROSSCHECK_TRY(right);
  const bool nothing_between = gap.has_left() && gap.has_right()
                                   ? are_neighbours(*left, *right)
                                   : is_outermost(*left, true) && is_outermost(*right, false);
  if (!nothing_between) return reject(Code::bad_proof, "the proof leaves room for the key");
  return {};
}

}  // namespace crosscheck::ics23
