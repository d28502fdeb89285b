#pragma once

#include "consensus/durable_file.h"
#include "consensus/statement.h"

namespace crosscheck::consensus {

/// Holds a producer's key. It puts each statement on the disk before it signs, and never signs at or before that
/// position again, save the very same statement. So no crash can make it sign a conflict.
class Signer {
 public:
  /// `record` outlives the signer. A record that is damaged or another key's halts it, and so does one that is
  /// missing once the chain is past genesis.
  Signer(const SecretKey& key, std::string chain_id, DurableFile& record, Height chain_height);

  Result<Signature> sign(const Statement& statement);

  /// Tells it of a statement that bears this key's signature. One beyond its record halts it: the record is stale,
  /// or the key runs elsewhere too.
  void witness(const Statement& statement);

  /// Nothing unless it last signed at this height.
  std::optional<Standing> standing(Height height) const;
  /// Why it signs nothing more, and the repair.
  const std::optional<Error>& halted() const { return halted_; }
  const SecretKey& key() const { return key_; }

 private:
  Hash identity() const;
  bool load_record(ByteView contents);
  void save_record(const std::optional<Standing>& standing);
  void halt(std::string_view cause);

  SecretKey key_;
  std::string chain_id_;
  DurableFile* record_;
  std::optional<Standing> standing_;
  std::optional<Error> halted_;
};

}  // namespace crosscheck::consensus
