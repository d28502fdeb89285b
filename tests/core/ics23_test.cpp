#include "core/ics23.h"

#include <gtest/gtest.h>

#include <boost/json/parse.hpp>

#include <fstream>

#include "tests/support/shared_data.h"

namespace crosscheck {
namespace {

Verdict verify_encoded(const Bytes& encoded, const Hash& root, ByteView key, ByteView value) {
  ics23::Proof proof;
  if (!proof.ParseFromString(encoded)) return reject(Code::malformed, "no proof");
  return value.empty() ? ics23::verify_absence(proof, root, key) : ics23::verify_presence(proof, root, key, value);
}

TEST(Ics23, AcceptsThePublishedVectorsAndNoAlterationOfThem) {
  const auto file = testing::shared_data("vectors/ics23-smt.jsonl");
  SKIP_WITHOUT(file);
  std::ifstream lines(file);
  int vectors = 0;
  for (std::string line; std::getline(lines, line); ++vectors) {
    const auto vector = boost::json::parse(line).as_object();
    SCOPED_TRACE(vector.at("name").as_string().c_str());
    const auto field = [&](const char* name) { return from_hex(vector.at(name).as_string()).value_or(""); };
    const Hash root = Hash::of(field("root"));
    const Bytes key = field("key");
    const Bytes value = field("value");
    const Bytes encoded = field("proof");

    EXPECT_TRUE(verify_encoded(encoded, root, key, value));
    EXPECT_FALSE(verify_encoded(encoded, sha256("another root"), key, value));
    EXPECT_FALSE(verify_encoded(encoded, root, key + "x", value));
    EXPECT_FALSE(verify_encoded(encoded, root, key, value + "x"));

    // A proof of absence opens with a copy of the key, which verifiers ignore.
    for (size_t place = value.empty() ? 37 : 0; place < encoded.size(); ++place) {
      Bytes altered = encoded;
      altered[place] ^= 1;
      EXPECT_FALSE(verify_encoded(altered, root, key, value)) << "byte " << place;
    }
  }
  EXPECT_EQ(vectors, 6);
}

TEST(Ics23, EncodesAProofAsThePublishedVectorsDo) {
  const std::array steps{ics23::Step{true, Hash{}}, ics23::Step{false, Hash{}}};
  const std::string zeros(64, '0');
  EXPECT_EQ(to_hex(ics23::existence_proof("k", "v", steps).SerializeAsString()),
            "0a016b1201761a090801100118012a0100222708011201011a20" + zeros + "22250801122101" + zeros);
}

}  // namespace
}  // namespace crosscheck
