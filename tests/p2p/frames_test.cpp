#include "p2p/frames.h"

#include <gtest/gtest.h>

namespace crosscheck::p2p {
namespace {

TEST(Frames, HaveThePinnedLayout) {
  Outbox outbox;
  outbox.push(Channel::transactions, std::make_shared<Bytes>("abc"));
  Bytes stream;
  outbox.drain(stream, 1);
  EXPECT_EQ(to_hex(stream), "03010300616263");
}

TEST(Frames, AnUrgentMessageOvertakesALongOneAndBothSurviveAnySplit) {
  const Bytes long_message = random_bytes(3 * max_frame_payload_bytes);
  Outbox outbox;
  Bytes stream(keepalive_frame);
  outbox.push(Channel::exchange, std::make_shared<Bytes>(long_message));
  outbox.drain(stream, 100);
  outbox.push(Channel::consensus, std::make_shared<Bytes>("vote"));
  outbox.drain(stream, SIZE_MAX);

  for (const size_t piece : {size_t{1}, size_t{1000}, stream.size()}) {
    Inbox inbox;
    std::vector<std::pair<Channel, Bytes>> received;
    for (size_t offset = 0; offset < stream.size(); offset += piece) {
      const auto messages = inbox.feed(ByteView(stream).substr(offset, piece));
      for (const auto& message : messages.value()) received.emplace_back(message.channel, message.bytes);
    }
    EXPECT_EQ(received, (decltype(received){{Channel::consensus, "vote"}, {Channel::exchange, long_message}}));
  }
}

TEST(Frames, AFullChannelRefusesAndLeavesTheOthersOpen) {
  const auto largest = std::make_shared<Bytes>(max_message_bytes(Channel::exchange), 'x');
  Outbox outbox;
  EXPECT_FALSE(outbox.push(Channel::exchange, std::make_shared<Bytes>(*largest + "x")));
  EXPECT_TRUE(outbox.push(Channel::exchange, largest));
  EXPECT_TRUE(outbox.push(Channel::exchange, largest));
  EXPECT_FALSE(outbox.push(Channel::exchange, largest));
  EXPECT_TRUE(outbox.push(Channel::consensus, largest));
}

TEST(Frames, AVisitCannotEvenBeginAMessageOnAPeersChannel) {
  Inbox inbox;
  inbox.confine_to_visit();
  EXPECT_TRUE(inbox.feed(Bytes(keepalive_frame) + from_hex("0101010061").value_or("")));
  EXPECT_EQ(inbox.feed(from_hex("0200010061").value_or("")).error().code, Code::not_allowed);
}

TEST(Frames, BadHeadersAndEndlessMessagesEndTheStream) {
  for (const char* header : {"07010000", "00020000", "00010140"}) {
    EXPECT_FALSE(Inbox().feed(from_hex(header).value_or(""))) << header;
  }
  const Bytes unfinished = from_hex("04000040").value_or("") + Bytes(max_frame_payload_bytes, 'x');
  Inbox inbox;
  for (size_t sent = 0; sent < max_message_bytes(Channel::exchange); sent += max_frame_payload_bytes) {
    ASSERT_TRUE(inbox.feed(unfinished));
  }
  EXPECT_EQ(inbox.feed(unfinished).error().code, Code::oversized);
}

}  // namespace
}  // namespace crosscheck::p2p
