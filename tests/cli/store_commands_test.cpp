#include <boost/json/parse.hpp>

#include <csignal>

#include "contracts/tables.h"
#include "core/files.h"
#include "node/store/database.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

using StoreCommands = NetworkTest;

TEST_F(StoreCommands, ADamagedNodeHaltsIsRepairedAndSignsAgain) {
  start(4);
  const User patient = user(3);
  const node::Home home{patient.home};
  const std::string item = patient.post("Kept");
  const uint64_t posted = number_at(patient.json({"status"}), "height");
  catch_up(3, boost::json::object{{"height", posted + 6}});
  EXPECT_THAT(patient.failure({"verify"}), HasSubstr("another node may be running"));
  Process& victim = *devnet->nodes()[3].process;
  victim.signal(SIGKILL);
  ASSERT_TRUE(victim.wait(std::chrono::minutes(1)));
  EXPECT_TRUE(patient.json({"verify"}).at("sound").as_bool());
  std::filesystem::copy(home.root, scratch / "copy", std::filesystem::copy_options::recursive);

  const Bytes key = contracts::tables::supply.key();
  {
    node::Database database(home.store_folder(), 1U << 20U);
    node::Database::Batch batch(database);
    Bytes value = database.get(node::Table::state, key).value();
    value.back() ^= 1;
    batch.put(node::Table::state, key, value);
    database.write_durably(batch);
  }
  EXPECT_THAT(patient.failure({"node"}), HasSubstr("crosscheck verify"));
  Invocation verifying(patient.at_home({"verify", "--json"}));
  EXPECT_EQ(verifying.status(), 1);
  EXPECT_EQ(boost::json::parse(verifying.output()).at("damaged"),
            boost::json::parse(R"([{"table": "state/supply", "key": "53", "problem": "wrong value"}])"));
  Invocation comparing({"diff", home.root, scratch / "copy"});
  EXPECT_EQ(comparing.status(), 1);
  EXPECT_THAT(comparing.output(), HasSubstr("state/supply"));

  const Bytes record = read_file(home.signing_record_file(), 4096).value();
  patient.json({"rollback"});
  EXPECT_THAT(Invocation({"diff", home.root, scratch / "copy"}).text(), HasSubstr("agree"));
  EXPECT_EQ(number_at(patient.json({"rollback", "--to", std::to_string(posted)}), "height"), posted);
  EXPECT_EQ(read_file(home.signing_record_file(), 4096).value(), record);

  Invocation restarted(patient.at_home({"node"}));
  ASSERT_TRUE(eventually([&] { return apis[3]->call(v1::GetStatusRequest()).has_value(); })) << restarted.errors();
  const auto status = user(0).json({"status"});
  catch_up(3, status);
  const Words block{"block", std::to_string(number_at(status, "height"))};
  EXPECT_EQ(patient.json(block).at("state_root"), user(0).json(block).at("state_root"));
  EXPECT_EQ(text_at(patient.json({"item", item}), "title"), "Kept");
  // With another node gone, blocks need the repaired one to sign.
  devnet->nodes()[0].process->signal(SIGKILL);
  EXPECT_NE(patient.post("After"), item);
  EXPECT_FALSE(read_file(devnet->nodes()[1].log_file(), 1U << 24U).value().contains("signed twice"));
}

}  // namespace
}  // namespace crosscheck::cli
