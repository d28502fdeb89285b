#pragma once

#include <tuple>

#include "core/keys.h"
#include "crosscheck/v1/consensus.pb.h"

namespace crosscheck::consensus {

using Round = uint32_t;
/// A producer's place in its set.
using ProducerIndex = uint32_t;
/// A block's hash, or nothing for the paper's nil.
using Value = std::optional<Hash>;

enum class Step : uint8_t { propose, prevote, precommit };

/// Far beyond any real round, since timeouts grow, and far from wrapping.
inline constexpr Round max_round = 1U << 30U;

/// What a producer signs: a proposal, a prevote or a precommit.
struct Statement {
  Height height;
  Round round = 0;
  Step step = Step::propose;
  Value value;
  /// Only in a proposal that repeats a block: the round whose prevotes back it.
  std::optional<Round> valid_round;

  /// An honest producer signs in this order, and once at most for each position.
  auto position() const { return std::tuple(height, round, step); }
  Hash digest(std::string_view chain_id) const;

  static Result<Statement> decode(const v1::SignedStatement& wire);
  v1::SignedStatement encode() const;

  friend bool operator==(const Statement&, const Statement&) = default;
};

struct Signed {
  Statement statement;
  ProducerIndex producer = 0;
  Signature signature;

  /// Checks form only.
  static Result<Signed> decode(const v1::SignedStatement& wire);
  v1::SignedStatement encode() const;

  friend bool operator==(const Signed&, const Signed&) = default;
};

/// Where a producer stood at one height when it last signed.
struct Standing {
  Statement last;
  /// Its latest precommit for a block: the paper's lockedRound and lockedValue.
  std::optional<Statement> lock;
};

}  // namespace crosscheck::consensus
