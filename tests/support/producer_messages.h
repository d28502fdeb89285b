#pragma once

#include "core/block.h"
#include "core/statement_digest.h"

namespace crosscheck::testing {

/// A prevote in round 0, for the block with that name.
inline v1::SignedStatement signed_prevote(const SecretKey& key, std::string_view chain_id, uint64_t height,
                                          std::string_view block) {
  v1::SignedStatement prevote;
  prevote.set_step(1);
  prevote.set_height(height);
  prevote.set_block_hash(sha256(block).str());
  prevote.set_signature(key.sign(statement_digest(prevote, chain_id)).str());
  return prevote;
}

inline v1::Message double_signature(const SecretKey& key, std::string_view chain_id, uint64_t height) {
  v1::Message message;
  v1::Evidence& evidence = *message.mutable_evidence();
  evidence.set_key(key.address().str());
  *evidence.mutable_first() = signed_prevote(key, chain_id, height, "one");
  *evidence.mutable_second() = signed_prevote(key, chain_id, height, "other");
  return message;
}

inline v1::Message parameters_motion(uint64_t passed, const v1::Parameters& parameters) {
  v1::Message message;
  message.mutable_govern()->set_passed(passed);
  *message.mutable_govern()->mutable_motion()->mutable_parameters() = parameters;
  return message;
}

/// Height 0 calls an upgrade off.
inline v1::Message upgrade_motion(uint64_t passed, uint64_t height) {
  v1::Message message;
  message.mutable_govern()->set_passed(passed);
  v1::Upgrade& upgrade = *message.mutable_govern()->mutable_motion()->mutable_upgrade();
  upgrade.set_height(height);
  if (height > 0) upgrade.set_protocol_version(protocol_version + 1);
  return message;
}

}  // namespace crosscheck::testing
