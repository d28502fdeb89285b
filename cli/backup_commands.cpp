#include "cli/commands.h"
#include "cli/options.h"
#include "cli/repair_progress.h"
#include "crosscheck/v1/backup.pb.h"
#include "node/repair/backup.h"

namespace crosscheck::cli {
namespace {

struct BackupOptions : NodeOptions {
  std::filesystem::path folder;
};

struct RestoreOptions : HomeOptions {
  std::filesystem::path folder;
};

Result<Report> run_backup(const BackupOptions& options) {
  constexpr uint32_t longest_wait_ms = 600'000;
  const auto folder = options.folder.has_filename() ? options.folder : options.folder.parent_path();
  if (std::filesystem::exists(folder)) {
    return reject(Code::already_done, "{} exists, and was left as it is: name a new folder", folder.string());
  }
  const auto node = options.connect_as_operator();
  CROSSCHECK_TRY(node);
  v1::FreezeStoreRequest request;
  request.set_wait_ms(longest_wait_ms);
  const auto frozen = (*node)->call(request);
  CROSSCHECK_TRY(frozen);
  const auto height = node::write_backup(options.home, frozen->name(), folder, repair_progress());
  CROSSCHECK_TRY(height);
  return Report{{{"folder", folder.string()}, {"height", height->value}},
                fmt::format("{0} holds the chain up to height {1}. Check it with `crosscheck verify --home {0}`.\n"
                            "It holds no key: keep copies of those apart.",
                            folder.string(), height->value)};
}

Result<Report> run_restore(const RestoreOptions& options) {
  const auto height = node::restore_backup(options.folder, options.home, repair_progress());
  CROSSCHECK_TRY(height);
  return Report{{{"height", height->value}},
                fmt::format("Restored the store up to height {}. The node fetches later blocks from its peers.\n"
                            "Start it with: crosscheck node --home {}",
                            height->value, options.home.root.string())};
}

}  // namespace

void add_backup_commands(Command program) {
  auto backup =
      program.add({"backup", "Copy a running node's store", "crosscheck backup --home mynode backups/monday"});
  auto& backup_options = with_options<BackupOptions>(backup);
  backup.option("folder", backup_options.folder, "A new folder for the backup").required();
  backup.run([&backup_options] { return run_backup(backup_options); });

  auto restore = program.add({"restore", "Give a home that has lost its store the one from a backup",
                              "crosscheck restore --home mynode backups/monday"});
  auto& restore_options = with_options<RestoreOptions>(restore);
  restore.option("folder", restore_options.folder, "What `crosscheck backup` made").required();
  restore.run([&restore_options] { return run_restore(restore_options); });
}

}  // namespace crosscheck::cli
