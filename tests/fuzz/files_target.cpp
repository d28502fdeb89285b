#include <fstream>

#include "client/key_file.h"
#include "consensus/signer.h"
#include "consensus/write_ahead_log.h"
#include "contracts/genesis.h"
#include "core/files.h"
#include "lab/vote_table.h"
#include "node/config.h"
#include "tests/fuzz/target.h"
#include "tests/support/local_chain.h"
#include "tests/support/memory_file.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::fuzz {
namespace {

using consensus::Statement;

const node::Home& scratch_home() {
  static const testing::ScratchFolder folder;
  static const node::Home home{folder.path()};
  return home;
}

/// Unlike the program's own writes, it does not wait for the disk.
std::filesystem::path holding(std::filesystem::path file, ByteView content) {
  std::filesystem::remove(file);
  std::ofstream(file, std::ios::binary) << content;
  std::filesystem::permissions(file, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  return file;
}

Bytes content_of(const std::filesystem::path& file) { return read_file(file, SIZE_MAX).value(); }

bool fuzz_config(ByteView text) {
  const node::Home& home = scratch_home();
  holding(home.config_file(), text);
  const auto config = node::read_config(home);
  if (!config) return false;
  invariant(node::write_config(home, *config) && node::read_config(home) == *config,
            "a config can be written as it was read");
  return true;
}

Decoder config_decoder() {
  node::Config config;
  config.peers.persistent.push_back({sha256("peer").str(), {"::1", 7600}});
  config.services.solver_plugin = "localhost:7603";
  node::write_config(scratch_home(), config).value();
  return {"config", {content_of(scratch_home().config_file()), "[services]\nkey = 'a'\n"}, fuzz_config};
}

bool fuzz_genesis(ByteView text) {
  const node::Home& home = scratch_home();
  const auto genesis = node::read_genesis_file(holding(home.genesis_file(), text));
  if (!genesis) return false;
  invariant(node::write_genesis(home, *genesis) && same(node::read_genesis(home).value(), *genesis),
            "a genesis can be written as it was read");
  if (!contracts::genesis_state(*genesis)) return false;
  invariant(testing::LocalChain(*genesis).supply_balances(), "the supply balances at genesis");
  return true;
}

Decoder genesis_decoder() {
  node::write_genesis(scratch_home(), testing::local_genesis({"first", "second"})).value();
  return {"genesis", {content_of(scratch_home().genesis_file())}, fuzz_genesis};
}

bool fuzz_secret_file(ByteView text) {
  const auto secret = node::read_secret_file(holding(scratch_home().node_key_file(), text));
  if (secret) invariant(from_hex(text.substr(0, 2 * secret->size())) == *secret, "a secret is read as written");
  return secret.has_value();
}

bool fuzz_key_file(ByteView json) {
  constexpr uint64_t quick_seal_bytes = 16'384;
  const auto file = client::KeyFile::parse(json);
  if (!file) return false;
  invariant(client::KeyFile::parse(file->json()).value().json() == file->json(),
            "a key file can be written as it was read");
  if (file->seal && file->seal->memory_bytes > quick_seal_bytes) return true;
  const auto key = file->open("a guess");
  invariant(!key || (!file->seal && key->address() == file->address), "a key file opens only to its own key");
  return true;
}

Decoder key_file_decoder() {
  const auto clear = client::KeyFile::of(testing::key_of("owner"), std::nullopt).value();
  const client::KeyFile sealed{clear.address, client::KeyFile::Seal{1, 8192, Bytes(16, 's'), Bytes(24, 'n')},
                               Bytes(48, 'c')};
  return {"key file", {clear.json(), sealed.json()}, fuzz_key_file};
}

bool fuzz_vote_table(ByteView text) {
  const auto file = holding(scratch_home().root / "votes.csv", text);
  const auto table = lab::read_votes(file);
  if (!table) return false;
  for (const lab::TableVote& vote : table->votes) {
    invariant(vote.voter < table->voters.size() && vote.relation < table->relations.size() && std::abs(vote.value) <= 1,
              "a table's votes are in range");
  }
  lab::write_votes(file, *table).value();
  const auto again = lab::read_votes(file);
  invariant(again.has_value(), "a table that was written can be read");
  // The apostrophe that the writer puts before a formula can make two ids one.
  invariant(text.contains('\'') || again->votes.size() == table->votes.size(), "writing a table loses no vote");
  return true;
}

constexpr Height recorded_height{7};

Statement recorded_precommit() { return {recorded_height, 2, consensus::Step::precommit, sha256("block")}; }

consensus::Sightings one_sighting() { return {{{recorded_precommit(), 1, {}}}, {"a block"}}; }

bool fuzz_log(ByteView contents) {
  testing::MemoryFile file;
  file.contents = contents;
  consensus::WriteAheadLog log(file);
  auto expected = log.recover(recorded_height);
  if (!expected) {
    invariant(file.contents == contents, "a damaged log is left as it was");
    return false;
  }
  log.append(recorded_height, one_sighting());
  expected->statements.push_back(one_sighting().statements.front());
  expected->blocks.push_back(one_sighting().blocks.front());
  const auto found = consensus::WriteAheadLog(file).recover(recorded_height);
  invariant(found && found->statements == expected->statements && found->blocks == expected->blocks,
            "a log goes on from what it recovered");
  return true;
}

consensus::Signer signer_over(testing::MemoryFile& file) {
  return {testing::key_of("producer"), testing::local_chain_id, file, Height{0}};
}

bool fuzz_signing_record(ByteView contents) {
  testing::MemoryFile file;
  file.contents = contents;
  consensus::Signer signer = signer_over(file);
  if (signer.halted()) {
    invariant(!signer.sign(recorded_precommit()) && file.contents == contents, "a damaged record signs nothing");
    return false;
  }
  Statement conflict = recorded_precommit();
  if (const auto standing = signer.standing(recorded_height)) conflict = standing->last;
  conflict.value = sha256(conflict.value.value_or(Hash{}).view());
  const bool second_signed = signer_over(file).sign(conflict).has_value();
  invariant(!second_signed || !signer.standing(recorded_height), "a signer never contradicts its record");
  return true;
}

/// The file as it is, and its first record alone with true checksums around each mutation.
void add_framed(Target& target, const std::string& name, const Bytes& file, bool (*check)(ByteView)) {
  target.push_back({name, {file}, check});
  target.push_back({name + " past its checksums",
                    {Bytes(consensus::unframe_records(file).records.at(0))},
                    [check](ByteView record) { return check(consensus::frame_record(record)); }});
}

}  // namespace

Target files_target() {
  Target target{
      config_decoder(),
      genesis_decoder(),
      key_file_decoder(),
      {"secret file", {sha256("secret").hex() + '\n'}, fuzz_secret_file},
      {"vote table",
       {"voter,relation,vote,stake,fold\na,r,1,2.5,0\n\"b,\"\"c\",r,-1,,\na,s,0,2.5,1\n",
        "\ufeffA title\r\n\r\nVote;Voter;Relation;Kind\r\n1;=a;r;honest\r\n", "voter\trelation\tvote\ra\tr\t1"},
       fuzz_vote_table}};

  testing::MemoryFile log_file;
  consensus::WriteAheadLog log(log_file);
  for (int record = 0; record < 3; ++record) log.append(recorded_height, one_sighting());
  add_framed(target, "consensus log", *log_file.contents, fuzz_log);

  testing::MemoryFile record_file;
  signer_over(record_file).sign(recorded_precommit()).value();
  add_framed(target, "signing record", *record_file.contents, fuzz_signing_record);
  return target;
}

}  // namespace crosscheck::fuzz
