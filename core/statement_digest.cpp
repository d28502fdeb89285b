#include "core/statement_digest.h"

namespace crosscheck {

Hash statement_digest(const v1::SignedStatement& statement, std::string_view chain_id) {
  static const std::array<Hasher, statement_steps> tags{Hasher::tagged("crosscheck/proposal"),
                                                        Hasher::tagged("crosscheck/prevote"),
                                                        Hasher::tagged("crosscheck/precommit")};
  Hasher hasher(tags.at(statement.step()));
  hasher.add_sized(chain_id).add_integer(statement.height()).add_integer(statement.round());
  hasher.add_sized(statement.block_hash());
  if (statement.step() == 0) hasher.add_integer(statement.has_valid_round() ? statement.valid_round() : UINT32_MAX);
  return hasher.finish();
}

}  // namespace crosscheck
