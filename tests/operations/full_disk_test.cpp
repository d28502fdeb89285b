#include <csignal>

#include "core/files.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

TEST(AFullDisk, AtEachWriteInTurnStopsTheNodeWhichBlamesNoPeerAndResumes) {
  const testing::ScratchFolder scratch;
  // Both producers must sign each block, so the chain moves only while the patient does.
  DevnetPlan plan{scratch / "devnet", 2, node::devnet_parameters(600).value()};
  plan.parameters.set_block_interval_ms(10);
  plan.adjust_config = [](size_t /*index*/, node::Config& config) {
    config.log_level = "debug";
    config.services = {};
    config.index.enabled = false;
    config.store.snapshot_interval_blocks = 0;
  };
  plan.program = CROSSCHECK_PROGRAM;
  const auto devnet = Devnet::start(plan).value();
  const User witness{devnet->nodes()[0].home.root};
  const User patient{devnet->nodes()[1].home.root};
  devnet->nodes()[1].process->signal(SIGTERM);
  ASSERT_TRUE(devnet->nodes()[1].process->wait(std::chrono::minutes(1)));

  // Each run is also the recovery from the one before. They go on until one gets through its start and two blocks.
  std::set<std::string> failed_files;
  for (int writes = 0;; ++writes) {
    const auto log = scratch / fmt::format("{}.log", writes);
    const auto process =
        Process::start({"/usr/bin/env", std::string("LD_PRELOAD=") + FULL_DISK_LIBRARY,
                        "FULL_FOLDER=" + std::filesystem::canonical(patient.home).string(),
                        fmt::format("WRITES_LEFT={}", writes), CROSSCHECK_PROGRAM, "node", "--home", patient.home},
                       {log, log})
            .value();
    const auto status = process->wait(std::chrono::minutes(1));
    const std::string said = read_file(log, 1U << 24U).value();
    ASSERT_EQ(status, 1) << said;
    ASSERT_THAT(said.substr(said.rfind("crosscheck: ")), HasSubstr("No space left on device"));
    for (const char* blame : {"banned", "it sent", "signs nothing"}) ASSERT_FALSE(said.contains(blame)) << said;
    for (const char* file : {"the store", "consensus.log", "signing.record"}) {
      if (said.substr(said.rfind("crosscheck: ")).contains(file)) failed_files.insert(file);
    }
    if (said.find("committed block") != said.rfind("committed block") && failed_files.size() == 3) break;
    ASSERT_LT(writes, 500);
  }

  Invocation resumed(patient.at_home({"node", "--json"}));
  resumed.early_json();
  patient.post("After");
  const Words block{"block", std::to_string(number_at(patient.json({"status"}), "height") - 1)};
  EXPECT_EQ(patient.json(block).at("state_root"), witness.json(block).at("state_root"));
  resumed.process().signal(SIGTERM);
  EXPECT_EQ(resumed.status(), 0);
  EXPECT_TRUE(patient.json({"verify"}).at("sound").as_bool());
  EXPECT_FALSE(read_file(devnet->nodes()[0].log_file(), 1U << 24U).value().contains("signed twice"));
}

}  // namespace
}  // namespace crosscheck::cli
