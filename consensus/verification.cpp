#include "consensus/verification.h"

namespace crosscheck::consensus {

Verdict verify_statement(std::string_view chain_id, const ProducerSet& producers, const Signed& message) {
  const Statement& statement = message.statement;
  if (message.producer >= producers.size()) return reject(Code::not_allowed, "a statement's signer is no producer");
  if (statement.step == Step::propose && message.producer != producers.proposer(statement.height, statement.round)) {
    return reject(Code::not_allowed, "a proposal is out of turn");
  }
  if (!verify(producers.key(message.producer), statement.digest(chain_id), message.signature)) {
    return reject(Code::bad_signature, "a statement has a bad signature");
  }
  return {};
}

Result<std::vector<Signed>> precommits_of(const v1::Certificate& certificate) {
  const Statement statement{
      {certificate.height()}, certificate.round(), Step::precommit, Hash::parse(certificate.block_hash())};
  std::vector<Signed> precommits;
  for (const v1::Precommit& precommit : certificate.precommits()) {
    const auto signature = Signature::parse(precommit.signature());
    if (!signature || (!precommits.empty() && precommit.producer() <= precommits.back().producer)) {
      return reject(Code::malformed, "a certificate has one 64-byte signature for each signer, in order");
    }
    precommits.push_back({statement, precommit.producer(), *signature});
  }
  return precommits;
}

Verdict verify_certificate(std::string_view chain_id, const ProducerSet& producers, Height height, const Hash& block,
                           const v1::Certificate& certificate) {
  if (certificate.height() != height.value || certificate.block_hash() != block.view()) {
    return reject(Code::bad_proof, "the certificate is for another block");
  }
  const auto precommits = precommits_of(certificate);
  CROSSCHECK_TRY(precommits);
  uint64_t power = 0;
  for (const Signed& precommit : *precommits) {
    CROSSCHECK_TRY(verify_statement(chain_id, producers, precommit));
    power += producers.power(precommit.producer);
  }
  if (!producers.is_quorum(power)) return reject(Code::bad_proof, "the certificate has too little power behind it");
  return {};
}

v1::Header next_header(const Tip& tip, const v1::Certificate& parent_commit) {
  v1::Header header;
  header.set_chain_id(tip.chain_id);
  header.set_protocol_version(protocol_version);
  header.set_height(tip.next_height().value);
  header.set_parent(tip.hash.str());
  header.set_parent_commit_hash(certificate_hash(parent_commit).str());
  header.set_state_root(tip.state_root.str());
  header.set_receipts_root(tip.receipts_root.str());
  header.set_producers_hash(tip.producers.hash().str());
  header.set_next_producers_hash(tip.next_producers.hash().str());
  return header;
}

Result<ProducerIndex> verify_header(const Tip& tip, const v1::Header& header, const v1::Certificate& parent_commit) {
  const v1::Header expected = next_header(tip, parent_commit);
  const std::initializer_list<std::pair<const char*, bool>> fields{
      {"chain id", header.chain_id() == expected.chain_id()},
      {"protocol version", header.protocol_version() == expected.protocol_version()},
      {"height", header.height() == expected.height()},
      {"parent", header.parent() == expected.parent()},
      {"parent commit", header.parent_commit_hash() == expected.parent_commit_hash()},
      {"state root", header.state_root() == expected.state_root()},
      {"receipts root", header.receipts_root() == expected.receipts_root()},
      {"producer set", header.producers_hash() == expected.producers_hash()},
      {"next producer set", header.next_producers_hash() == expected.next_producers_hash()}};
  for (const auto& [name, matches] : fields) {
    if (!matches) return reject(Code::bad_proof, "the header's {} differs from this node's", name);
  }
  if (header.time_ms() < tip.earliest_next_time_ms()) {
    return reject(Code::out_of_range, "the header's time is too soon after its parent's");
  }
  if (tip.height != Height{0}) {
    CROSSCHECK_TRY(verify_certificate(tip.chain_id, tip.last_producers, tip.height, tip.hash, parent_commit));
  } else if (certificate_hash(parent_commit) != certificate_hash({})) {
    return reject(Code::malformed, "the first block has no parent commit");
  }
  const auto key = Address::parse(header.builder());
  const auto builder = key ? tip.producers.find(*key) : std::nullopt;
  if (!builder) return reject(Code::not_allowed, "the header's builder is no producer");
  return *builder;
}

}  // namespace crosscheck::consensus
