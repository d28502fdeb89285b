#include "node/config.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "contracts/genesis.h"
#include "core/files.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class HomeFiles : public ::testing::Test {
 protected:
  template <class T>
  static std::string detail_of(const Result<T>& result) {
    return result ? "no error" : result.error().detail;
  }

  std::string config_fault(std::string_view text) {
    EXPECT_TRUE(replace_file(home_.config_file(), text));
    return detail_of(read_config(home_));
  }

  std::string genesis_fault(std::string_view before, std::string_view after) {
    EXPECT_TRUE(write_genesis(home_, StoredChain::genesis()));
    std::string text = read_file(home_.genesis_file(), SIZE_MAX).value();
    EXPECT_TRUE(replace_file(home_.genesis_file(), text.replace(text.find(before), before.size(), after)));
    return detail_of(read_genesis(home_));
  }

  testing::ScratchFolder folder_;
  Home home_{folder_.path() / "new" / "home"};
};

TEST_F(HomeFiles, ConfigComesBackAsItWasWritten) {
  const Config config{
      .log_level = "debug",
      .peers = {{"::1", 1}, {{Bytes(32, 'a'), {"one.example", 65535}}, {Bytes(32, 'b'), {"::1", 2}}}},
      .api = {{"localhost", 0}, {"127.0.0.2", 4}},
      .mempool = {5, 1 << 20},
      .store = {64},
      .services = {true, false, true, "a \"key\"\n\\é", Amount{1'500'001}, 7, "127.0.0.1:8"},
  };
  ASSERT_TRUE(write_config(home_, config));
  EXPECT_EQ(read_config(home_).value(), config);
}

TEST_F(HomeFiles, AnEmptyConfigServesLoopbackAndRunsServicesOnlyForAProducer) {
  ASSERT_TRUE(replace_file(home_.config_file(), ""));
  const Config follower = read_config(home_).value();
  EXPECT_EQ(follower.api.grpc.host, "127.0.0.1");
  EXPECT_EQ(follower.api.http.host, "127.0.0.1");
  EXPECT_FALSE(follower.services.solver || follower.services.validator || follower.services.attester);

  ASSERT_TRUE(write_signing_key(home_, SecretKey::generate()));
  const ServicesConfig services = read_config(home_).value().services;
  EXPECT_TRUE(services.solver && services.validator && services.attester);
}

TEST_F(HomeFiles, AConfigFaultNamesTheFileLineKeyAndCause) {
  EXPECT_THAT(detail_of(read_config(home_)), AllOf(HasSubstr("config.toml"), HasSubstr("No such file")));
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {"[api]\ngprc = 'a:1'", ":2: api.gprc: unknown key"},
           {"[apis]\n", ":1: apis: unknown key"},
           {"\"\\u001b[2J\" = 1", ":1: \\u001B[2J: unknown key"},
           {"api = 3", ":1: api: must be a table"},
           {"log_level = 'loud'", ":1: log_level: must be one of trace"},
           {"[api]\ngrpc = 7601", ":2: api.grpc: must be in quotes"},
           {"[api]\nhttp = 'a:65536'", ":2: api.http: \"a:65536\" must be host:port"},
           {"[peers]\npersistent = ['a:1']", ":2: peers.persistent: \"a:1\" must be NODE_ID@host:port"},
           {"[peers]\npersistent = [1]", ":2: peers.persistent: each entry must be in quotes"},
           {"[mempool]\nmax_transactions = -1", ":2: mempool.max_transactions: must be from 1 to"},
           {"[services]\nsolver = 'yes'", ":2: services.solver: must be true or false"},
           {"[services]\nbudget = '1,000'", ":2: services.budget: "},
           {"[services]\nsolver_plugin = 'solve.py'", ":2: services.solver_plugin: "},
           {"\n\nlog_level = ", ":3: not valid TOML"},
       }) {
    EXPECT_THAT(config_fault(text), HasSubstr(home_.config_file().string() + fault));
  }
}

TEST(Endpoints, NeedAHostAndAPort) {
  for (const char* text : {"", "a", ":1", "a:", "a:-1", "a:1 ", "::1:2", "[]:1", "a b:1", "http://a:1"}) {
    EXPECT_FALSE(Endpoint::parse(text)) << text;
  }
  EXPECT_EQ(Endpoint::parse("[::1]:80").value(), (Endpoint{"::1", 80}));
}

TEST_F(HomeFiles, GenesisComesBackAsItWasWritten) {
  v1::Genesis genesis = StoredChain::genesis();
  genesis.mutable_parameters()->set_scoring(v1::SCORING_PAPER);
  v1::GenesisAccount& account = *genesis.add_accounts();
  account.set_address(SecretKey::from_public_seed("attester").address().str());
  account.set_attester_bond(9'007'199'254'740'993);
  ASSERT_TRUE(write_genesis(home_, genesis));
  EXPECT_EQ(read_genesis(home_).value().DebugString(), genesis.DebugString());
}

TEST_F(HomeFiles, AGenesisFaultNamesTheKeyAndCause) {
  EXPECT_THAT(genesis_fault("seats = 15\n", ""), HasSubstr("genesis.toml: parameters.seats: is missing"));
  EXPECT_THAT(genesis_fault("seats =", "seat ="), HasSubstr("parameters.seat: unknown key"));
  EXPECT_THAT(genesis_fault("balance =", "balanse ="), HasSubstr("accounts.balanse: unknown key"));
  EXPECT_THAT(genesis_fault("address = \"xc1", "address = \"xc1q"), HasSubstr("accounts[0].address: "));
  EXPECT_THAT(genesis_fault("key = \"", "key = \"00"), HasSubstr("producers[0].key: must be 64 hex digits"));
  EXPECT_THAT(genesis_fault("\"held-out\"", "\"fair\""), HasSubstr("scoring: must be one of held-out, paper"));
  EXPECT_THAT(genesis_fault("\"0.1\"", "\"4295\""), HasSubstr("max_yield: must be a fraction"));
}

TEST_F(HomeFiles, TheSigningKeyIsPrivateAndNeverReplaced) {
  using std::filesystem::perms;
  EXPECT_FALSE(read_signing_key(home_).value());
  const SecretKey key = SecretKey::generate();
  ASSERT_TRUE(write_signing_key(home_, key));
  EXPECT_EQ(std::filesystem::status(home_.signing_key_file()).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_THAT(detail_of(write_signing_key(home_, SecretKey::generate())), HasSubstr("exists already"));
  EXPECT_EQ(read_signing_key(home_).value().value().address(), key.address());
  // The key and its empty record, and no temporary file.
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(home_.root), {}), 2);

  std::filesystem::permissions(home_.signing_key_file(), perms::group_read, std::filesystem::perm_options::add);
  EXPECT_THAT(detail_of(read_signing_key(home_)), HasSubstr("chmod 600"));
}

TEST_F(HomeFiles, ADamagedSigningKeyIsRefusedWithoutBeingShown) {
  ASSERT_TRUE(create_private_file(home_.signing_key_file(), "abcdef0123"));
  EXPECT_THAT(detail_of(read_signing_key(home_)),
              AllOf(HasSubstr("signing.key"), ::testing::Not(HasSubstr("abcdef0123"))));
}

TEST(Presets, AreValidAndHoldTheStartingParameters) {
  for (const char* name : {"mainnet", "testnet", "devnet"}) {
    EXPECT_TRUE(contracts::check_parameters(preset(name).value())) << name;
  }
  const v1::Parameters mainnet = preset("mainnet").value();
  EXPECT_EQ(mainnet.voting_blocks(), 90 * 24 * 3600);
  EXPECT_EQ(mainnet.max_yield(), 100'000);
  EXPECT_EQ(mainnet.base_fee(), 100);
  EXPECT_THAT(preset("main").error().detail, HasSubstr("mainnet, testnet, devnet"));
}

TEST(Presets, DevnetStagesFollowTheCycle) {
  for (const uint32_t seconds : {1U, 7U, 60U, 3600U, 30U * 24 * 3600}) {
    const v1::Parameters parameters = devnet_parameters(seconds).value();
    EXPECT_TRUE(contracts::check_parameters(parameters)) << seconds;
    EXPECT_EQ(parameters.voting_blocks(), seconds * 10);
    EXPECT_EQ(parameters.attest_blocks(), std::max(seconds, 20U));
  }
  EXPECT_FALSE(devnet_parameters(0));
  EXPECT_FALSE(devnet_parameters(UINT32_MAX));
}

}  // namespace
}  // namespace crosscheck::node
