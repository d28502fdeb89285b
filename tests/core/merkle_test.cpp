#include "core/merkle.h"

#include <gtest/gtest.h>

#include <boost/json/parse.hpp>
#include <sodium.h>

#include <fstream>

#include "tests/support/shared_data.h"

namespace crosscheck {
namespace {

std::optional<Hash> hash_from_base64(const boost::json::value& value) {
  const std::string_view text = value.as_string();
  Hash hash;
  size_t length = 0;
  const bool read = sodium_base642bin(hash.bytes.data(), Hash::size, text.data(), text.size(), nullptr, &length,
                                      nullptr, sodium_base64_VARIANT_ORIGINAL) == 0;
  return read && length == Hash::size ? std::optional(hash) : std::nullopt;
}

bool vector_verifies(const boost::json::value& vector) {
  const auto root = hash_from_base64(vector.at("root"));
  const auto leaf = hash_from_base64(vector.at("leafHash"));
  std::vector<Hash> proof;
  for (const auto& step : vector.at("proof").is_null() ? boost::json::array() : vector.at("proof").as_array()) {
    const auto hash = hash_from_base64(step);
    if (!hash) return false;
    proof.push_back(*hash);
  }
  return root && leaf &&
         merkle::verify(*root, vector.at("treeSize").to_number<uint64_t>(), vector.at("leafIdx").to_number<uint64_t>(),
                        *leaf, proof);
}

}  // namespace

TEST(Merkle, PassesTheRfc6962Vectors) {
  const auto path = testing::shared_data("vectors/rfc6962-inclusion.jsonl");
  SKIP_WITHOUT(path);
  std::ifstream file(path);
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    const auto vector = boost::json::parse(line);
    EXPECT_EQ(vector_verifies(vector), !vector.at("wantErr").as_bool()) << line;
  }
  EXPECT_EQ(count, 98);
}

TEST(Merkle, ProvesEachLeafAtItsOwnPlaceOnly) {
  std::vector<Hash> leaves;
  for (uint64_t size = 1; size <= 20; ++size) {
    leaves.push_back(merkle::leaf_hash(std::to_string(size)));
    const Hash root = merkle::root(leaves);
    for (uint64_t index = 0; index < size; ++index) {
      const auto proof = merkle::prove(leaves, index);
      for (uint64_t place = 0; place <= size; ++place) {
        EXPECT_EQ(merkle::verify(root, size, place, leaves[index], proof), place == index);
      }
    }
  }
}

}  // namespace crosscheck
