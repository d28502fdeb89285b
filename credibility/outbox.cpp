#include "credibility/outbox.h"

#include <google/protobuf/io/coded_stream.h>

namespace crosscheck::credibility {

void Outbox::add(const Contact& to, int field, const google::protobuf::MessageLite& message) {
  constexpr size_t full_letter_bytes = size_t{128} << 10U;
  constexpr uint32_t length_delimited = 2;
  const auto [open, is_new] = open_.try_emplace(to, letters_.size());
  if (is_new) letters_.push_back({to});
  Bytes& batch = letters_[open->second].batch;

  // Fields that lie end to end are one message, so nothing need be copied into a ScoreBatch.
  using Stream = google::protobuf::io::CodedOutputStream;
  std::array<uint8_t, 16> head{};
  uint8_t* end = Stream::WriteTagToArray((static_cast<uint32_t>(field) << 3U) | length_delimited, head.data());
  end = Stream::WriteVarint64ToArray(message.ByteSizeLong(), end);
  batch.append(head.data(), end);
  message.AppendToString(&batch);
  size_bytes_ += message.GetCachedSize();
  if (batch.size() >= full_letter_bytes) open_.erase(open);
}

std::vector<Letter> Outbox::take() {
  open_.clear();
  size_bytes_ = 0;
  return std::exchange(letters_, {});
}

}  // namespace crosscheck::credibility
