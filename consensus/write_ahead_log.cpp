#include "consensus/write_ahead_log.h"

namespace crosscheck::consensus {

Result<Sightings> WriteAheadLog::recover(Height height) {
  const Bytes contents = file_->read().value_or("");
  const FramedRecords framed = unframe_records(contents);
  const auto damage = [&] {
    return reject(Code::file_error,
                  "{} is damaged, so this node signs nothing until block {} is final. If the chain cannot go on "
                  "without it, stop the node, delete that file and start again: the signing record keeps the lock",
                  file_->name(), height.value);
  };
  if (framed.damaged) return damage();

  Sightings sightings;
  for (const ByteView bytes : framed.records) {
    v1::LogRecord record;
    if (!record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return damage();
    if (record.height() != height.value) return Sightings{};
    for (const v1::SignedStatement& wire : record.statements()) {
      const auto message = Signed::decode(wire);
      if (!message) return damage();
      sightings.statements.push_back(*message);
    }
    for (Bytes& block : *record.mutable_blocks()) sightings.blocks.push_back(std::move(block));
  }
  height_ = height;
  size_bytes_ = framed.good_bytes;
  if (size_bytes_ < contents.size()) file_->truncate(size_bytes_);
  // The last run may have been killed before it synced what has just been read.
  if (!contents.empty()) file_->sync();
  return sightings;
}

void WriteAheadLog::append(Height height, Sightings sightings) {
  if (height_ != height) {
    // Synced apart, since old records behind a torn one would pass for damage.
    file_->truncate(0);
    file_->sync();
    height_ = height;
    size_bytes_ = 0;
  }
  v1::LogRecord record;
  record.set_height(height.value);
  for (const Signed& message : sightings.statements) *record.add_statements() = message.encode();
  for (Bytes& block : sightings.blocks) record.add_blocks(std::move(block));
  const Bytes frame = frame_record(record.SerializeAsString());
  file_->write(size_bytes_, frame);
  file_->sync();
  size_bytes_ += frame.size();
}

}  // namespace crosscheck::consensus
