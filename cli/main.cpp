#include "cli/commands.h"
#include "cli/logging.h"
#include "solver/mpi/ranks.h"

namespace crosscheck::cli {
namespace {

void add_all_commands(const Command& program) {
  const Command running = program.under("Running a network");
  add_init_command(running);
  add_join_command(running);
  add_genesis_commands(running);
  add_node_command(running);
  add_doctor_command(running);
  add_demo_command(running);
  add_devnet_command(running);
  add_service_commands(running);
  add_peer_commands(running);
  add_load_command(running);
  add_backup_commands(running);

  const Command using_it = program.under("Using it");
  add_chain_commands(using_it);
  add_key_commands(using_it);
  add_token_commands(using_it);
  add_history_commands(using_it);
  add_post_command(using_it);
  add_item_commands(using_it);
  add_pairs_command(using_it);
  add_vote_commands(using_it);
  add_score_command(using_it);
  add_stake_commands(using_it);
  add_rewards_command(using_it);
  add_bond_commands(using_it);
  add_producer_commands(using_it);
  add_cycle_commands(using_it);
  add_offline_commands(using_it);
  add_export_command(using_it);

  add_moderation_commands(program.under("Choosing what your node holds"));
  add_store_commands(program.under("Repairing a stopped node"));
  add_analyze_command(program.under("Offline"));
  add_generate_commands(program.under("Offline"));
  add_experiment_command(program.under("Offline"));
  add_credibility_commands(program.under("Offline"));
  add_shell_commands(program.under("Your shell"));
}

}  // namespace
}  // namespace crosscheck::cli

int main(int count, char** arguments) {
  crosscheck::cli::log_as_progress();
  const auto program = [&] {
    return crosscheck::cli::run_program({arguments, static_cast<size_t>(count)}, crosscheck::cli::add_all_commands);
  };
#ifdef CROSSCHECK_MPI
  return crosscheck::solver::run_across_ranks(program);
#else
  return program();
#endif
}
