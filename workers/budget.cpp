#include "workers/budget.h"

#include <sstream>

#include "core/files.h"

namespace crosscheck::workers {

Result<Budget::Record> Budget::read(v1::Role role) const {
  if (!std::filesystem::exists(file_of(role))) return Record{};
  const auto text = read_file(file_of(role), 128);
  CROSSCHECK_TRY(text);
  std::array<std::string, 3> amounts;
  std::istringstream(*text) >> amounts[0] >> amounts[1] >> amounts[2];
  const auto spent = Amount::parse(amounts[0]);
  const auto covered = Amount::parse(amounts[1]);
  const auto held = Amount::parse(amounts[2]);
  if (!spent || !covered || !held) {
    return reject(Code::file_error, "{} is damaged: remove it to count the budget from nothing",
                  file_of(role).string());
  }
  return Record{*spent, *covered, *held};
}

Verdict Budget::write(v1::Role role, const Record& record) const {
  return replace_file(file_of(role),
                      fmt::format("{} {} {}\n", record.spent.text(), record.covered.text(), record.held.text()));
}

Verdict Budget::check_left(v1::Role role, Amount amount) const {
  Amount left = limit_;
  for (const v1::Role spender : service_roles) {
    const auto record = read(spender);
    CROSSCHECK_TRY(record);
    left -= std::min(left, record->spent);
  }
  if (amount <= left) return {};
  return reject(Code::not_allowed, "the {} needs {} tokens, and {} are left of its budget of {}: raise the budget",
                words(role), amount.text(), left.text(), limit_.text());
}

Verdict Budget::spend(v1::Role role, Amount amount) const {
  if (amount == Amount{}) return {};
  const auto record = read(role);
  CROSSCHECK_TRY(record);
  CROSSCHECK_TRY(check_left(role, amount));
  return write(role, {record->spent + amount, record->covered, record->held});
}

Verdict Budget::cover(v1::Role role, Amount held, Amount target) const {
  const auto record = read(role);
  CROSSCHECK_TRY(record);
  const Amount paid_for = std::max(held, record->covered);
  if (target <= paid_for) return {};
  CROSSCHECK_TRY(check_left(role, target - paid_for));
  return write(role, {record->spent + (target - paid_for), target, held});
}

Verdict Budget::note_bond(v1::Role role, Amount held) const {
  const auto record = read(role);
  CROSSCHECK_TRY(record);
  if (record->covered == Amount{} || held == record->held) return {};
  const Amount lost = record->held - std::min(record->held, held);
  return write(role, {record->spent, held >= record->covered ? Amount{} : record->covered - lost, held});
}

}  // namespace crosscheck::workers
