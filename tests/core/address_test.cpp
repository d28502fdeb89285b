#include "core/address.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "core/keys.h"

namespace crosscheck {
namespace {

using ::testing::HasSubstr;

TEST(Bech32m, ReadsAndWritesTheStringsOfBip350) {
  for (const std::string text : {"a1lqfn3a", "abcdef1l7aum6echk45nj3s0wdvt2fg8x9yrzpqzd3ryx", "?1v759aa",
                                 "split1checkupstagehandshakeupstreamerranterredcaperredlc445v",
                                 "bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0"}) {
    EXPECT_EQ(Bech32m::parse(text).value().text(), text);
  }
  EXPECT_EQ(Bech32m::parse("A1LQFN3A").value().text(), "a1lqfn3a");
}

TEST(Bech32m, RefusesTheInvalidStringsOfBip350AndTheOlderChecksum) {
  for (const char* text : {"qyrz8wqd2c9m", "1qyrz8wqd2c9m", "y1b0jsk6g", "lt1igcx5c0", "in1muywd", "mm1crxm3i",
                           "au1s5cgom", "M1VUXWEZ", "16plkw9", "1p2gdwpf", " 1xj0phk", "A1lqfn3a", "a12uel5l", ""}) {
    EXPECT_FALSE(Bech32m::parse(text)) << text;
  }
}

TEST(Address, SurvivesItsTextAndPasting) {
  const Address address = SecretKey::from_public_seed("alice").address();
  std::string text = to_text(address);
  EXPECT_TRUE(text.starts_with("xc1"));
  EXPECT_EQ(text.size(), 61U);
  EXPECT_EQ(parse_address(" " + text + "\n").value(), address);
  std::ranges::transform(text, text.begin(), [](char letter) { return static_cast<char>(std::toupper(letter)); });
  EXPECT_EQ(parse_address(text).value(), address);
}

TEST(Address, EveryWrongOrMissingCharacterIsCaught) {
  const std::string text = to_text(SecretKey::from_public_seed("alice").address());
  for (size_t place = 0; place < text.size(); ++place) {
    EXPECT_FALSE(parse_address(std::string(text).erase(place, 1)));
    for (const char letter : std::string_view("abcdefghijklmnopqrstuvwxyz0123456789")) {
      if (letter == text[place]) continue;
      EXPECT_FALSE(parse_address(std::string(text).replace(place, 1, 1, letter)));
    }
  }
}

TEST(Address, RefusesWellFormedStringsThatNoKeyOwns) {
  BitGroups groups = split_bits(SecretKey::from_public_seed("alice").address().view(), 5);
  const auto cause = [](const Bech32m& string) { return parse_address(string.text()).error().detail; };
  EXPECT_THAT(cause({"bc", groups}), HasSubstr("another network"));
  EXPECT_THAT(cause({"xc", split_bits(Bytes(20, 'a'), 5)}), HasSubstr("32 bytes"));
  EXPECT_THAT(cause({"xc", split_bits(Bytes(32, '\xff'), 5)}), HasSubstr("no key can sign"));
  groups.back() |= 1U;
  EXPECT_THAT(cause({"xc", groups}), HasSubstr("32 bytes"));
}

}  // namespace
}  // namespace crosscheck
