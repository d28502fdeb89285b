#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "core/error.h"

namespace crosscheck {

/// Tokens, in millionths. Arithmetic that would wrap aborts: check a stranger's amount against a balance first.
struct Amount {
  static constexpr uint64_t units_per_token = 1'000'000;
  uint64_t units = 0;

  static constexpr Amount tokens(uint32_t whole) { return {whole * units_per_token}; }

  /// Reads "5", "0.25" or ".5". It refuses signs, separators and a seventh decimal.
  static Result<Amount> parse(std::string_view text);
  /// In tokens, without trailing zeros.
  std::string text() const;

  /// This amount times a fraction, rounded down.
  Amount scaled(uint64_t numerator, uint64_t denominator) const;

  friend auto operator<=>(Amount, Amount) = default;

  friend Amount operator+(Amount left, Amount right) {
    invariant(!__builtin_add_overflow(left.units, right.units, &left.units), "a sum of amounts fits");
    return left;
  }
  friend Amount operator-(Amount left, Amount right) {
    invariant(left >= right, "no amount is negative");
    return {left.units - right.units};
  }
  friend Amount operator*(Amount amount, uint64_t times) {
    invariant(!__builtin_mul_overflow(amount.units, times, &amount.units), "a multiple of an amount fits");
    return amount;
  }
  Amount& operator+=(Amount other) { return *this = *this + other; }
  Amount& operator-=(Amount other) { return *this = *this - other; }
};

}  // namespace crosscheck
