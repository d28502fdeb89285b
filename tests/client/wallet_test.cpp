#include "client/wallet.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include <future>

#include "client/key_file.h"
#include "core/files.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::client {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

struct WalletTest : ::testing::Test {
  testing::ScratchFolder home;
  Wallet wallet{home / "keys"};
  SecretKey key = SecretKey::from_public_seed("alice");
  fs::path file = home / "keys/alice.json";

  Bytes stored() const { return read_file(file, 4096).value(); }
};

TEST_F(WalletTest, KeepsAKeyWhereOnlyItsOwnerReads) {
  ASSERT_TRUE(wallet.add("alice", key));
  EXPECT_EQ(wallet.unlock("alice").value().secret(), key.secret());
  EXPECT_EQ(wallet.names(), std::vector<std::string>{"alice"});
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::status(file.parent_path()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(wallet.unlock("bob").error().code, Code::not_found);
}

TEST_F(WalletTest, SealsAKeyUnderItsPassphraseHoweverAccentsAreTyped) {
  ASSERT_TRUE(wallet.add("alice", key, "caf\u00e9"));
  EXPECT_THAT(stored(), Not(HasSubstr(to_hex(key.secret()))));
  EXPECT_TRUE(wallet.find("alice").value().encrypted);
  EXPECT_EQ(wallet.unlock("alice", "cafe\u0301").value().secret(), key.secret());
  EXPECT_EQ(wallet.unlock("alice", "cafe").error().code, Code::wrong_secret);
}

TEST_F(WalletTest, OneOfManyWritersGetsAName) {
  std::vector<SecretKey> keys;
  std::vector<std::future<Verdict>> writers;
  for (int index = 0; index < 8; ++index) {
    keys.push_back(SecretKey::generate());
    writers.push_back(std::async(std::launch::async, [this, own = keys.back()] { return wallet.add("alice", own); }));
  }
  std::vector<Address> winners;
  for (size_t index = 0; index < keys.size(); ++index) {
    if (writers[index].get()) winners.push_back(keys[index].address());
  }
  EXPECT_EQ(wallet.add("alice", key).error().code, Code::already_done);
  EXPECT_EQ(winners, std::vector{wallet.unlock("alice").value().address()});
}

TEST_F(WalletTest, RefusesNamesThatAreNotPlainFileNames) {
  for (const char* name : {"", "../alice", "a/b", ".hidden", "-flag", "two words"}) {
    EXPECT_EQ(wallet.add(name, key).error().code, Code::malformed) << name;
  }
  EXPECT_TRUE(fs::is_empty(home.path()));
}

TEST_F(WalletTest, NeverGivesAnotherKeyFromADamagedFile) {
  ASSERT_TRUE(wallet.add("alice", key));
  const Bytes whole = stored();
  for (size_t place = 0; place + 1 < whole.size(); ++place) {
    EXPECT_FALSE(KeyFile::parse(whole.substr(0, place)));
    const auto changed = KeyFile::parse(Bytes(whole).replace(place, 1, whole[place] == '2' ? "3" : "2"));
    EXPECT_FALSE(changed && changed->open("")) << place;
  }
}

TEST_F(WalletTest, RefusesALaterVersionAndAnAbsurdCost) {
  EXPECT_THAT(KeyFile::parse(R"({"version":2})").error().detail, HasSubstr("upgrade"));
  KeyFile costly{key.address(), KeyFile::Seal{3, uint64_t{1} << 20U, Bytes(16, 's'), Bytes(24, 'n')}, Bytes(48, 'c')};
  EXPECT_TRUE(KeyFile::parse(costly.json()));
  costly.seal->memory_bytes = uint64_t{1} << 40U;
  EXPECT_FALSE(KeyFile::parse(costly.json()));
}

}  // namespace
}  // namespace crosscheck::client
