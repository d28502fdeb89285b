#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "consensus/signer.h"
#include "consensus/write_ahead_log.h"
#include "tests/consensus/committee.h"
#include "tests/support/memory_file.h"

namespace crosscheck::consensus {
namespace {

using ::testing::HasSubstr;

class Log : public ::testing::Test {
 protected:
  Log() {
    WriteAheadLog log(file);
    log.append(test_height, {{prevote(0), prevote(1)}, {"a block"}});
    first_record_bytes = file.opened().size();
    log.append(test_height, {{prevote(2)}, {}});
    whole = file.opened();
  }

  Signed prevote(ProducerIndex producer) const {
    return committee.sign(producer, {test_height, 0, Step::prevote, block_named("a")});
  }

  Committee committee;
  testing::MemoryFile file;
  size_t first_record_bytes = 0;
  Bytes whole;
};

TEST_F(Log, GivesBackOnlyItsOwnHeight) {
  const Sightings sightings = WriteAheadLog(file).recover(test_height).value();
  EXPECT_EQ(sightings.statements, (std::vector{prevote(0), prevote(1), prevote(2)}));
  EXPECT_EQ(sightings.blocks, std::vector<Bytes>{"a block"});

  WriteAheadLog later(file);
  EXPECT_TRUE(later.recover(test_height + 1).value().statements.empty());
  later.append(test_height + 1, {{}, {"next"}});
  EXPECT_EQ(WriteAheadLog(file).recover(test_height + 1).value().blocks, std::vector<Bytes>{"next"});
  EXPECT_LT(file.opened().size(), first_record_bytes);
}

TEST_F(Log, CutAtAnyByteLosesOnlyTheTornRecordAndGoesOn) {
  for (size_t cut = 0; cut < whole.size(); ++cut) {
    // A file system may also have lengthened the file before the data arrived.
    for (const size_t zeros : {size_t{0}, cut < first_record_bytes ? first_record_bytes - cut : whole.size() - cut}) {
      file.contents = whole.substr(0, cut) + Bytes(zeros, '\0');
      WriteAheadLog log(file);
      std::vector<Signed> expected;
      if (cut >= first_record_bytes) expected = {prevote(0), prevote(1)};
      ASSERT_EQ(log.recover(test_height).value().statements, expected) << cut;
      log.append(test_height, {{prevote(3)}, {}});
      expected.push_back(prevote(3));
      ASSERT_EQ(WriteAheadLog(file).recover(test_height).value().statements, expected) << cut;
    }
  }
}

TEST_F(Log, DamageAtAnyByteFurtherInNamesTheRepair) {
  for (size_t place = 0; place < first_record_bytes; ++place) {
    file.contents = whole;
    file.opened()[place] ^= 1;
    const auto recovered = WriteAheadLog(file).recover(test_height);
    ASSERT_FALSE(recovered) << place;
    EXPECT_THAT(recovered.error().detail, HasSubstr("the.file is damaged"));
    EXPECT_THAT(recovered.error().detail, HasSubstr("delete that file"));
  }
}

class Signing : public ::testing::Test {
 protected:
  Signer restart(Height chain_height = {}) { return {key, std::string(test_chain), record, chain_height}; }

  SecretKey key = SecretKey::from_public_seed("signer");
  testing::MemoryFile record;
  Statement locking{test_height, 1, Step::precommit, block_named("a")};
};

TEST_F(Signing, AfterARestartRepeatsItselfButSignsNoConflictAndNothingEarlier) {
  const Signature signature = restart().sign(locking).value();
  EXPECT_TRUE(verify(key.address(), locking.digest(test_chain), signature));
  EXPECT_EQ(restart().sign(locking).value(), signature);
  EXPECT_FALSE(restart().sign({test_height, 1, Step::precommit, block_named("b")}));
  EXPECT_FALSE(restart().sign({test_height, 1, Step::precommit, std::nullopt}));
  EXPECT_FALSE(restart().sign({test_height, 1, Step::prevote, block_named("a")}));
  EXPECT_FALSE(restart().sign({{6}, 9, Step::prevote, std::nullopt}));
  EXPECT_TRUE(restart().sign({test_height, 2, Step::prevote, std::nullopt}));
}

TEST_F(Signing, KeepsTheLockForOneHeight) {
  ASSERT_TRUE(restart().sign(locking));
  ASSERT_TRUE(restart().sign({test_height, 2, Step::precommit, std::nullopt}));
  EXPECT_EQ(restart().standing(test_height).value().lock, locking);
  ASSERT_TRUE(restart().sign({test_height + 1, 0, Step::prevote, std::nullopt}));
  EXPECT_EQ(restart().standing(test_height + 1).value().lock, std::nullopt);
}

TEST_F(Signing, GivesNoSignatureThatItCouldNotRecord) {
  Signer signer = restart();
  record.full = true;
  EXPECT_THROW(std::ignore = signer.sign(locking), std::runtime_error);
  EXPECT_THROW(std::ignore = signer.sign(locking), std::runtime_error);
}

TEST_F(Signing, HaltsOnAMissingRecordUntilTheNamedRepair) {
  EXPECT_THAT(restart({5}).sign(locking).error().detail, HasSubstr("the.file is missing"));
  record.contents = "";
  EXPECT_TRUE(restart({5}).sign(locking));
}

TEST_F(Signing, HaltsOnADamagedOrForeignRecord) {
  ASSERT_TRUE(restart().sign(locking));
  EXPECT_TRUE(Signer(key, "another-chain", record, {}).halted());
  record.opened()[60] ^= 1;
  EXPECT_THAT(restart().sign(locking).error().detail, HasSubstr("damaged"));
}

TEST_F(Signing, HaltsOnSeeingItsOwnNewerSignature) {
  Signer signer = restart();
  ASSERT_TRUE(signer.sign(locking));
  signer.witness(locking);
  signer.witness({test_height, 0, Step::prevote, std::nullopt});
  EXPECT_FALSE(signer.halted());
  signer.witness({test_height, 2, Step::prevote, std::nullopt});
  EXPECT_THAT(signer.sign({test_height, 3, Step::prevote, std::nullopt}).error().detail, HasSubstr("stale"));
}

}  // namespace
}  // namespace crosscheck::consensus
