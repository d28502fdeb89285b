#include "consensus/statement.h"

#include "core/statement_digest.h"

namespace crosscheck::consensus {

Hash Statement::digest(std::string_view chain_id) const { return statement_digest(encode(), chain_id); }

Result<Statement> Statement::decode(const v1::SignedStatement& wire) {
  if (wire.step() > static_cast<uint32_t>(Step::precommit) || wire.round() > max_round) {
    return reject(Code::malformed, "a statement's step or round is out of range");
  }
  Statement statement{{wire.height()}, wire.round(), static_cast<Step>(wire.step()), Hash::parse(wire.block_hash())};
  const bool proposal = statement.step == Step::propose;
  if (!statement.value && (proposal || !wire.block_hash().empty())) {
    return reject(Code::malformed, "a block's hash has 32 bytes");
  }
  if (wire.has_valid_round()) {
    if (!proposal || wire.valid_round() >= wire.round()) {
      return reject(Code::malformed, "only a proposal has a valid round, and it is an earlier one");
    }
    statement.valid_round = wire.valid_round();
  }
  return statement;
}

v1::SignedStatement Statement::encode() const {
  v1::SignedStatement wire;
  wire.set_step(static_cast<uint32_t>(step));
  wire.set_height(height.value);
  wire.set_round(round);
  if (value) wire.set_block_hash(value->str());
  if (valid_round) wire.set_valid_round(*valid_round);
  return wire;
}

Result<Signed> Signed::decode(const v1::SignedStatement& wire) {
  const auto statement = Statement::decode(wire);
  CROSSCHECK_TRY(statement);
  const auto signature = Signature::parse(wire.signature());
  if (!signature) return reject(Code::malformed, "a signature has 64 bytes");
  return Signed{*statement, wire.producer(), *signature};
}

v1::SignedStatement Signed::encode() const {
  v1::SignedStatement wire = statement.encode();
  wire.set_producer(producer);
  wire.set_signature(signature.str());
  return wire;
}

}  // namespace crosscheck::consensus
