#pragma once

#include "cli/command.h"

namespace crosscheck::node {
struct Home;
}  // namespace crosscheck::node

/// One function for each group of commands, in a file named after it. main.cpp calls them in the order of the help.
namespace crosscheck::cli {

void add_init_command(Command program);
void add_join_command(Command program);
void add_genesis_commands(Command program);
void add_node_command(Command program);
void add_doctor_command(Command program);
void add_demo_command(Command program);
void add_service_commands(Command program);
void add_devnet_command(Command program);
void add_peer_commands(Command program);
void add_load_command(Command program);
void add_chain_commands(Command program);
void add_key_commands(Command program);
void add_token_commands(Command program);
void add_item_commands(Command program);
void add_post_command(Command program);
void add_pairs_command(Command program);
void add_history_commands(Command program);
void add_offline_commands(Command program);
void add_export_command(Command program);
void add_moderation_commands(Command program);
void add_vote_commands(Command program);
void add_score_command(Command program);
void add_stake_commands(Command program);
void add_rewards_command(Command program);
void add_bond_commands(Command program);
void add_producer_commands(Command program);
void add_cycle_commands(Command program);
void add_backup_commands(Command program);
void add_shell_commands(Command program);
void add_store_commands(Command program);
void add_analyze_command(Command program);
void add_generate_commands(Command program);
void add_experiment_command(Command program);
void add_credibility_commands(Command program);

/// What `crosscheck node --home` does.
Result<Report> run_node_in(const node::Home& home);

}  // namespace crosscheck::cli
