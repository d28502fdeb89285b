#include "core/amount.h"

#include <charconv>

namespace crosscheck {

Result<Amount> Amount::parse(std::string_view text) {
  constexpr size_t decimals = 6;
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  std::string digits = std::string(text.substr(0, point)).append(fraction);
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    return reject(Code::malformed, "{:?} is not an amount: write tokens in digits, such as 5 or 0.25", text);
  }
  if (fraction.size() > decimals) return reject(Code::malformed, "{} has more than a token's six decimals", text);
  digits.append(decimals - fraction.size(), '0');
  Amount amount;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), amount.units).ec != std::errc()) {
    return reject(Code::out_of_range, "{} is more tokens than can exist", text);
  }
  return amount;
}

std::string Amount::text() const {
  std::string text = fmt::format("{}.{:06}", units / units_per_token, units % units_per_token);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

Amount Amount::scaled(uint64_t numerator, uint64_t denominator) const {
  invariant(denominator != 0, "a fraction has a denominator");
  const __uint128_t result = __uint128_t{units} * numerator / denominator;
  invariant(result <= UINT64_MAX, "a fraction of an amount fits");
  return {static_cast<uint64_t>(result)};
}

}  // namespace crosscheck
