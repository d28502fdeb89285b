#include "p2p/frames.h"

#include <utility>

#include "p2p/links.h"

namespace crosscheck::p2p {

bool Outbox::push(Channel channel, SharedBytes message) {
  Queue& queue = queues_.at(static_cast<size_t>(channel));
  if (message->size() > max_message_bytes(channel) || queue.cost_bytes >= 2 * max_message_bytes(channel)) return false;
  queue.cost_bytes += message->size() + message_overhead_bytes;
  queue.messages.push_back(std::move(message));
  return true;
}

void Outbox::drain(Bytes& out, size_t enough_bytes) {
  for (size_t channel = 0; channel < channel_count; ++channel) {
    Queue& queue = queues_.at(channel);
    while (!queue.messages.empty() && out.size() < enough_bytes) {
      const ByteView message = *queue.messages.front();
      const ByteView payload = message.substr(queue.sent_bytes, max_frame_payload_bytes);
      queue.sent_bytes += payload.size();
      const bool last = queue.sent_bytes == message.size();
      append_little_endian(out, static_cast<uint8_t>(channel));
      append_little_endian(out, static_cast<uint8_t>(last));
      append_little_endian(out, static_cast<uint16_t>(payload.size()));
      out.append(payload);
      if (last) {
        queue.cost_bytes -= message.size() + message_overhead_bytes;
        queue.sent_bytes = 0;
        queue.messages.pop_front();
      }
    }
  }
}

Result<std::vector<Inbox::Message>> Inbox::feed(ByteView bytes) {
  unread_.append(bytes);
  std::vector<Message> messages;
  ByteView rest = unread_;
  while (rest.size() >= frame_header_bytes) {
    const auto number = load<uint8_t>(rest);
    const auto last = load<uint8_t>(rest, 1);
    const size_t length = load<uint16_t>(rest, 2);
    if (number >= channel_count || last > 1 || length > max_frame_payload_bytes) {
      return reject(Code::malformed, "it sent a malformed frame");
    }
    const auto channel = static_cast<Channel>(number);
    if (is_visit_ && length > 0 && !is_open_to_visits(channel)) {
      return reject(Code::not_allowed, "it used a peer's channel on a visit");
    }
    Bytes& partial = partial_.at(number);
    if (partial.size() + length > max_message_bytes(channel)) {
      return reject(Code::oversized, "it sent a message of over {} bytes", max_message_bytes(channel));
    }
    if (rest.size() < frame_header_bytes + length) break;
    partial.append(rest.substr(frame_header_bytes, length));
    rest.remove_prefix(frame_header_bytes + length);
    if (last == 1) messages.push_back({channel, std::exchange(partial, {})});
  }
  unread_.erase(0, unread_.size() - rest.size());
  return messages;
}

}  // namespace crosscheck::p2p
