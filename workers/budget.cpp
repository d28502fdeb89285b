#include "workers/budget.h"

#include "core/files.h"

namespace crosscheck::workers {

Result<Amount> Budget::spent(v1::Role role) const {
  if (!std::filesystem::exists(file_of(role))) return Amount{};
  const auto text = read_file(file_of(role), 64);
  CROSSCHECK_TRY(text);
  const auto amount = Amount::parse(text->substr(0, text->find_last_not_of("\r\n ") + 1));
  if (!amount) return reject(Code::file_error, "{}: {}", file_of(role).string(), amount.error().detail);
  return amount;
}

Result<Amount> Budget::left() const {
  Amount left = limit_;
  for (const v1::Role role : {v1::ROLE_SOLVER, v1::ROLE_VALIDATOR, v1::ROLE_ATTESTER}) {
    const auto amount = spent(role);
    CROSSCHECK_TRY(amount);
    left -= std::min(left, *amount);
  }
  return left;
}

Verdict Budget::spend(v1::Role role, Amount amount) const {
  if (amount == Amount{}) return {};
  const auto available = left();
  CROSSCHECK_TRY(available);
  if (amount > *available) {
    return reject(Code::not_allowed, "the {} needs {} tokens, and {} are left of its budget of {}: raise the budget",
                  words(role), amount.text(), available->text(), limit_.text());
  }
  const auto before = spent(role);
  CROSSCHECK_TRY(before);
  return replace_file(file_of(role), (*before + amount).text() + "\n");
}

Verdict Budget::refund(v1::Role role, Amount amount) const {
  if (amount == Amount{}) return {};
  const auto before = spent(role);
  CROSSCHECK_TRY(before);
  return replace_file(file_of(role), (*before - std::min(*before, amount)).text() + "\n");
}

}  // namespace crosscheck::workers
