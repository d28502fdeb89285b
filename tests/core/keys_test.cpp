#include "core/keys.h"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/support/shared_data.h"

namespace crosscheck {

TEST(Keys, PassTheBip340Vectors) {
  const auto path = testing::shared_data("vectors/bip340.csv");
  SKIP_WITHOUT(path);
  std::ifstream file(path);
  int verified = 0;
  int signed_again = 0;
  std::string line;
  for (std::getline(file, line); std::getline(file, line); ++verified) {
    std::vector<std::string> cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    const auto bytes = [&](size_t column) { return from_hex(cells.at(column)).value(); };
    EXPECT_EQ(verify(Address::of(bytes(2)), bytes(4), Signature::of(bytes(5))), cells.at(6) == "TRUE") << line;
    // The chain signs only digests.
    if (cells[1].empty() || bytes(4).size() != Hash::size) continue;
    const SecretKey key = SecretKey::parse(bytes(1)).value();
    EXPECT_EQ(key.address().str(), bytes(2));
    EXPECT_EQ(key.sign(Hash::of(bytes(4)), Hash::of(bytes(3))).str(), bytes(5));
    ++signed_again;
  }
  EXPECT_EQ(verified, 19);
  EXPECT_EQ(signed_again, 4);
}

TEST(Keys, RefuseSecretsOutsideTheCurve) {
  EXPECT_FALSE(SecretKey::parse(Bytes(32, '\0')));
  EXPECT_FALSE(SecretKey::parse(Bytes(32, '\xff')));
  EXPECT_FALSE(SecretKey::parse(Bytes(31, '\1')));
  EXPECT_TRUE(SecretKey::parse(Bytes(32, '\1')));
}

}  // namespace crosscheck
