#include "consensus/signer.h"

namespace crosscheck::consensus {

Signer::Signer(const SecretKey& key, std::string chain_id, DurableFile& record, Height chain_height)
    : key_(key), chain_id_(std::move(chain_id)), record_(&record) {
  const auto contents = record.read();
  if (!contents && chain_height != Height{0}) {
    halt("is missing");
  } else if (!contents || contents->empty()) {
    save_record(std::nullopt);
  } else if (!load_record(*contents)) {
    halt("is damaged, or belongs to another key or chain");
  } else {
    // The last run may have been killed between its write and its sync, and that statement is about to be signed.
    record.sync();
  }
}

Result<Signature> Signer::sign(const Statement& statement) {
  if (halted_) return std::unexpected(*halted_);
  if (!standing_ || standing_->last != statement) {
    if (standing_ && statement.position() <= standing_->last.position()) {
      return reject(Code::already_done, "this key has signed at height {}, round {} already",
                    standing_->last.height.value, standing_->last.round);
    }
    Standing next = standing(statement.height).value_or(Standing{});
    next.last = statement;
    if (statement.step == Step::precommit && statement.value) next.lock = statement;
    save_record(next);
  }
  return key_.sign(statement.digest(chain_id_));
}

void Signer::witness(const Statement& statement) {
  if (halted_) return;
  if (standing_ && (statement.position() < standing_->last.position() || statement == standing_->last)) return;
  halt(fmt::format("lacks this key's signature at height {}, so it is stale or the key runs elsewhere too",
                   statement.height.value));
}

std::optional<Standing> Signer::standing(Height height) const {
  return standing_ && standing_->last.height == height ? standing_ : std::nullopt;
}

Hash Signer::identity() const {
  return Hasher::tagged("crosscheck/signing-record").add_sized(chain_id_).add(key_.address()).finish();
}

bool Signer::load_record(ByteView contents) {
  const auto records = unframe_records(contents).records;
  v1::SigningRecord record;
  if (records.empty() || !record.ParseFromString(Bytes(records.front())) || record.identity() != identity().view()) {
    return false;
  }
  if (!record.has_last()) return true;
  const auto last = Statement::decode(record.last());
  const auto lock = Statement::decode(record.lock());
  if (!last || (record.has_lock() && !lock)) return false;
  standing_ = Standing{*last, record.has_lock() ? std::optional(*lock) : std::nullopt};
  return true;
}

void Signer::save_record(const std::optional<Standing>& standing) {
  // One sector, replaced in place: a disk writes that whole or not at all.
  constexpr size_t sector_bytes = 512;
  v1::SigningRecord record;
  record.set_identity(identity().str());
  if (standing) *record.mutable_last() = standing->last.encode();
  if (standing && standing->lock) *record.mutable_lock() = standing->lock->encode();
  Bytes sector = frame_record(record.SerializeAsString());
  invariant(sector.size() <= sector_bytes, "a signing record fits in a sector");
  sector.resize(sector_bytes);
  record_->write(0, sector);
  record_->sync();
  standing_ = standing;
}

void Signer::halt(std::string_view cause) {
  halted_ = Error{Code::not_allowed,
                  fmt::format("this node follows the chain but signs nothing: {} {}. Stop every other node that has "
                              "this key and let this one catch up, then stop it, put an empty file in that place and "
                              "start it again",
                              record_->name(), cause)};
}

}  // namespace crosscheck::consensus
