#include <gtest/gtest.h>

#include "core/hash.h"
#include "p2p/lookup.h"

namespace crosscheck::p2p {
namespace {

IpAddress ip(const std::string& text) { return IpAddress::parse(text).value(); }

/// In the farthest bucket of a table at zero.
Located far_node(size_t number, const std::string& address) {
  Position position = sha256(std::to_string(number));
  position.bytes[0] |= 0x80U;
  return {position, {{position.bytes}, ip(address), 1}};
}

TEST(IpAddresses, HaveTheirScopes) {
  for (const auto& [scope, texts] : std::map<Scope, std::vector<std::string>>{
           {Scope::global, {"11.0.0.1", "172.32.0.1", "223.255.255.255", "2a00::1"}},
           {Scope::local, {"10.1.2.3", "172.31.0.1", "192.168.0.1", "100.64.0.1", "fd00::1", "::ffff:10.0.0.1"}},
           {Scope::loopback, {"127.9.9.9", "::1"}},
           {Scope::unusable,
            {"0.0.0.0", "169.254.0.1", "224.0.0.1", "255.255.255.255", "::", "fe80::1", "2002:a00::"}}}) {
    for (const std::string& text : texts) EXPECT_EQ(ip(text).scope(), scope) << text;
  }
  EXPECT_EQ(ip("2a00:1:2:3:4::5").host().text(), "2a00:1:2:3::");
  EXPECT_EQ(ip("11.2.3.4").subnet().text(), "11.2.0.0");
  for (const char* text : {"localhost", "cafe", "", "1.2.3", "1.2.3.256", "1.2.3.4:5", "::1 "}) {
    EXPECT_FALSE(IpAddress::parse(text)) << text;
  }
  // An address is dialled by its text, so the two must agree wherever its zeros lie.
  for (unsigned filled = 0; filled < 256; ++filled) {
    IpAddress address;
    for (unsigned word = 0; word < 8; ++word) address.bytes.at(2 * word + 1) = (filled >> word) & 1U;
    EXPECT_EQ(IpAddress::parse(address.text()), address) << address.text();
  }
}

TEST(RoutingTables, KeepNodesThatAnswerAndReplaceThoseThatFail) {
  RoutingTable table(Position{});
  for (size_t number = 0; number < 16; ++number) ASSERT_TRUE(table.confirm(far_node(number, "10.0.0.1"), Time{0}));
  EXPECT_FALSE(table.confirm(far_node(16, "10.0.0.1"), Time{1}));
  const Position failing = far_node(3, "10.0.0.1").position;
  table.mark_failing(failing);
  EXPECT_NE(table.find(failing), nullptr);
  EXPECT_TRUE(table.confirm(far_node(16, "10.0.0.1"), Time{1}));
  EXPECT_EQ(table.find(failing), nullptr);
  EXPECT_EQ(table.size(), 16);
}

TEST(RoutingTables, GiveOneSubnetFewPlacesEvenWithGroundPositions) {
  RoutingTable table(Position{});
  for (size_t number = 0; number < 10; ++number) table.confirm(far_node(number, fmt::format("11.1.{}.1", number)), {});
  EXPECT_EQ(table.size(), 2);
  for (size_t bit = 0; bit < 200; ++bit) {
    Position near;
    near.bytes.at(1 + bit / 8) = 1U << (bit % 8);
    table.confirm({near, {{near.bytes}, ip("11.1.0.2"), 1}}, {});
  }
  EXPECT_EQ(table.size(), 16);
  EXPECT_TRUE(table.confirm(far_node(20, "11.2.0.1"), {}));
}

TEST(Lookups, TryANodeAtItsTrueAddressAfterAFalseOne) {
  const Located liar = far_node(1, "10.0.0.1");
  const Located honest = far_node(2, "10.0.0.2");
  const Located wanted = far_node(3, "10.0.0.3");
  const Located misplaced = far_node(3, "10.0.0.99");
  Lookup lookup(wanted.position, std::array{liar, honest});
  ASSERT_EQ(lookup.next().size(), 2);
  lookup.answered(liar, std::array{misplaced});
  lookup.answered(honest, std::array{wanted});
  ASSERT_EQ(lookup.next(), std::vector{misplaced});
  lookup.failed(misplaced);
  ASSERT_EQ(lookup.next(), std::vector{wanted});
  lookup.answered(wanted, {});
  EXPECT_TRUE(lookup.next().empty() && lookup.is_done());
  EXPECT_EQ(lookup.nearest().front(), wanted);
}

TEST(Lookups, EndAlthoughEveryAnswerNamesANearerNode) {
  uint64_t nearness = UINT64_MAX;
  const auto nearer = [&] {
    Bytes position;
    append_big_endian(position, nearness--);
    position.resize(Position::size);
    return std::array{Located{Position::of(position), {}}};
  };
  Lookup lookup(Position{}, nearer());
  size_t questions = 0;
  for (auto due = lookup.next(); !lookup.is_done(); due = lookup.next(), ++questions)
    lookup.answered(due.at(0), nearer());
  EXPECT_EQ(questions, Lookup::max_questions);
}

}  // namespace
}  // namespace crosscheck::p2p
