#include "core/phrase.h"

#include <gtest/gtest.h>

#include <boost/json/parse.hpp>
#include <gmock/gmock.h>

#include <ranges>

#include "core/files.h"
#include "tests/support/shared_data.h"

namespace crosscheck {
namespace {

constexpr std::string_view legal_phrase = "legal winner thank year wave sausage worth useful legal winner thank yellow";

/// The 82 bytes of an xprv.
Bytes from_base58(std::string_view text) {
  constexpr std::string_view digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
  Bytes bytes(82, '\0');
  for (const char digit : text) {
    size_t carry = digits.find(digit);
    for (char& byte : std::views::reverse(bytes)) {
      carry += size_t{58} * static_cast<uint8_t>(byte);
      byte = static_cast<char>(carry % 256);
      carry /= 256;
    }
  }
  return bytes;
}

TEST(Phrase, PassesTheBip39Vectors) {
  const auto file = testing::shared_data("vectors/bip39-english.json");
  SKIP_WITHOUT(file);
  const auto vectors = boost::json::parse(read_file(file, 1U << 20U).value()).as_array();
  ASSERT_GE(vectors.size(), 24U);
  for (const auto& vector : vectors) {
    const auto field = [&](size_t index) { return std::string(vector.at(index).as_string()); };
    EXPECT_EQ(phrase_of(from_hex(field(0)).value()), field(1));
    EXPECT_EQ(tidy_phrase(field(1)).value(), field(1));
    const Bytes seed = seed_of(field(1), "TREZOR");
    EXPECT_EQ(to_hex(seed), field(2));
    const Bytes xprv = from_base58(field(3));
    EXPECT_EQ(ExtendedKey::master(seed).chain_code.view(), xprv.substr(13, 32));
    EXPECT_EQ(ExtendedKey::master(seed).key.secret(), xprv.substr(46, 32));
  }
}

TEST(Phrase, DerivesTheLastKeyOfTheFirstBip32Vector) {
  constexpr uint32_t hardened = ExtendedKey::hardened;
  const auto master = ExtendedKey::master(from_hex("000102030405060708090a0b0c0d0e0f").value());
  EXPECT_EQ(to_hex(master.child(hardened).child(1).child(hardened + 2).child(2).child(1'000'000'000).key.secret()),
            "471b76e389e528d6de6d816857e012c5455051cad6660850e58372a6c3e6e7c8");
}

TEST(Phrase, PinsTheAccountPath) {
  EXPECT_EQ(key_from_phrase(phrase_of(Bytes(16, '\0'))).value().address().hex(),
            "4a652447a06ca46243e0268cd7e9fd0c587a4a906c5fd8fd47d23597669c044f");
}

TEST(Phrase, IsReadAsPeoplePasteIt) {
  for (const char* pasted :
       {"  Legal WINNER\tthank  year\r\nwave sausage worth useful\nlegal winner thank yellow\n",
        "\ufeff\"legal, winner, thank, year, wave, sausage, worth, useful, legal, winner, thank, yellow.\"",
        "1. legal 2. winner 3. thank 4. year 5. wave 6. sausage 7. worth 8. useful 9. legal 10. winner 11. thank 12. "
        "yellow",
        "ｌｅｇａｌ\u3000winner\u00a0thank year wave sausage worth useful legal winner thank yellow"}) {
    EXPECT_EQ(key_from_phrase(pasted).value().address(), key_from_phrase(legal_phrase).value().address()) << pasted;
  }
}

TEST(Phrase, NamesTheFaultAndNeverAWord) {
  using ::testing::HasSubstr;
  const auto cause = [](std::string_view from, std::string_view to) {
    return tidy_phrase(std::string(legal_phrase).replace(legal_phrase.find(from), from.size(), to)).error().detail;
  };
  EXPECT_THAT(cause("sausage", "sausige"), ::testing::AllOf(HasSubstr("word 6"), Not(HasSubstr("saus"))));
  EXPECT_THAT(cause("sausage ", ""), HasSubstr("11 words"));
  EXPECT_THAT(cause("year wave", "wave year"), HasSubstr("checksum"));
}

TEST(Phrase, EveryLengthReadsBack) {
  for (const size_t length : {16, 20, 24, 28, 32}) {
    const std::string phrase = phrase_of(sha256("entropy").view().substr(0, length));
    EXPECT_EQ(tidy_phrase(phrase).value(), phrase);
  }
  EXPECT_EQ(std::ranges::count(generate_phrase(), ' '), 23);
  EXPECT_NE(generate_phrase(), generate_phrase());
}

}  // namespace
}  // namespace crosscheck
