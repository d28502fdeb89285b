#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/timex.h>
#include <unistd.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/home_node.h"
#include "cli/options.h"
#include "cli/ports.h"
#include "client/wallet.h"
#include "contracts/genesis.h"
#include "crosscheck/v1/peers.pb.h"
#include "node/peers/settings.h"
#include "node/repair/health.h"
#include "node/watch/readiness.h"

namespace crosscheck::cli {
namespace {

/// Looks a home over, and changes nothing. A fault keeps the node from running, or from running safely.
class Examination {
 public:
  explicit Examination(node::Home home) : home_(std::move(home)) {}

  Report run() {
    const auto config = node::read_config(home_);
    const auto genesis = node::read_genesis(home_);
    check("config", [&] { check_config(config); });
    check("genesis", [&] { check_genesis(genesis); });
    check("permissions", [&] { check_permissions(); });
    if (config && genesis) {
      check("keys", [&] { check_keys(*config, genesis->chain_id()); });
      ask_node();
      check("ports", [&] { check_ports(*config); });
    }
    check("clock", [&] { check_clock(genesis ? genesis->time_ms() : 0); });
    check("disk", [&] { check_disk(); });
    if (status_) check("node", [&] { check_node(); });
    return {{{"ok", faults_ == 0}, {"checks", findings_}}, table(rows_), faults_ == 0 ? 0 : 1};
  }

 private:
  void check(std::string name, const std::function<void()>& look) {
    subject_ = std::move(name);
    look();
  }

  void note(std::string_view result, std::string_view detail) {
    findings_.push_back(boost::json::object{{"check", subject_}, {"result", result}, {"detail", detail}});
    rows_.push_back({std::string(result), subject_, std::string(detail)});
  }
  void warn(std::string_view detail) { note("warning", detail); }
  void fault(std::string_view detail) {
    ++faults_;
    note("fault", detail);
  }
  template <class T>
  bool expect(const Result<T>& result) {
    if (!result) fault(result.error().detail);
    return result.has_value();
  }
  /// Unless this check has found something.
  void pass(std::string_view detail) {
    if (rows_.empty() || rows_.back()[1] != subject_) note("ok", detail);
  }

  void check_config(const Result<node::Config>& config) {
    if (expect(config)) pass(home_.config_file().string());
  }

  void check_genesis(const Result<v1::Genesis>& genesis) {
    if (!expect(genesis) || !expect(contracts::genesis_state(*genesis))) return;
    pass(fmt::format("{}, founded by {}", genesis->chain_id(), counted(genesis->producers_size(), "producer")));
  }

  void check_permissions() {
    std::vector paths{home_.root};
    for (const auto& folder : {home_.root, home_.keys_folder(), home_.data_folder(), home_.store_folder()}) {
      std::error_code absent;
      for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) paths.push_back(entry);
    }
    struct stat home{};
    stat(home_.root.c_str(), &home);
    if (home.st_uid != geteuid()) warn("the home is another user's: run the node, and this command, as that user");
    bool reported_owner = false;
    for (const std::filesystem::path& path : paths) {
      struct stat file{};
      if (stat(path.c_str(), &file) != 0) continue;
      const bool is_secret =
          path.extension() == ".key" || path.extension() == ".token" || path.parent_path() == home_.keys_folder();
      if (is_secret && (file.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        fault(fmt::format("{0} is open to other users; run: chmod 600 {0}", path.string()));
      } else if ((file.st_mode & S_IWOTH) != 0) {
        fault(fmt::format("anyone can change {0}; run: chmod o-w {0}", path.string()));
      }
      if (file.st_uid != home.st_uid && !std::exchange(reported_owner, true)) {
        warn(fmt::format("{0} is not the home's owner's; run: chown -R --reference={1} {1}", path.string(),
                         home_.root.string()));
      }
    }
    pass("only its owner can read the home's secrets");
  }

  void check_keys(const node::Config& config, const std::string& chain_id) {
    const auto transport = node::transport_settings(home_, config, chain_id);
    if (expect(transport)) node_id_ = p2p::node_id_of(transport->secret).hex();
    const auto signing_key = node::read_signing_key(home_);
    expect(signing_key);
    if (const node::ServicesConfig& services = config.services;
        services.solver || services.validator || services.attester) {
      expect(client::Wallet(home_.keys_folder()).find(services.key));
    }
    pass(signing_key && *signing_key ? "a node key and a signing key" : "a node key, and no signing key: it follows");
  }

  /// Leaves the status empty unless this home's own node answers.
  void ask_node() {
    const auto api = connect_to_home(home_);
    if (!api) return;
    const auto peers = (*api)->call(v1::GetPeersRequest());
    if (!peers || peers->node_id() != node_id_) return;
    const auto status = (*api)->call(v1::GetStatusRequest());
    const auto chain = (*api)->call(v1::GetChainRequest());
    if (!status || !chain) return;
    status_ = *status;
    chain_ = *chain;
  }

  void check_ports(const node::Config& config) {
    const std::array addresses{config.peers.listen, config.api.grpc, config.api.http};
    for (const node::Endpoint& address : addresses) {
      if (address.port != 0 && std::ranges::count(addresses, address) > 1) {
        return fault(fmt::format("config.toml names {} twice: give each its own port", address.text()));
      }
      if (status_) continue;
      if (const Verdict free = check_can_listen(address); !free) {
        fault(free.error().detail + "; stop what uses it, or change config.toml");
      }
    }
    pass(fmt::format("{}, {} and {} are {}", addresses[0].text(), addresses[1].text(), addresses[2].text(),
                     status_ ? "this node's" : "free"));
  }

  void check_clock(int64_t genesis_time_ms) {
    const auto ahead = -node::age_of_block(status_ ? status_->block_time_ms() : genesis_time_ms);
    if (ahead > std::chrono::seconds(1)) {
      warn(fmt::format("the chain is dated {} after this machine's clock: set the clock, or wait for that time",
                       duration_text(ahead)));
    }
    timex clock{};
    if (const int state = ntp_adjtime(&clock); state < 0 || state == TIME_ERROR) {
      warn("the kernel does not say that it is synchronised: run systemd-timesyncd or chrony");
    }
    pass(fmt::format("synchronised to within {} ms", clock.maxerror / 1000));
  }

  void check_disk() {
    const auto folder = std::filesystem::exists(home_.store_folder()) ? home_.store_folder() : home_.root;
    if (access(folder.c_str(), W_OK) != 0) {
      fault(fmt::format("cannot write in {}: {}", folder.string(), std::system_category().message(errno)));
    }
    if (const auto warning = node::SpaceWatch(folder).check({})) warn(*warning);
    // The store may hold 400 files open, and peers and clients take the rest.
    constexpr rlim_t least_open_files = 4096;
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < least_open_files) {
      warn(fmt::format("a node started from here may open only {} files; first run: ulimit -n 65536", limit.rlim_cur));
    }
    std::error_code unknown;
    pass(fmt::format("{} GiB are free", std::filesystem::space(folder, unknown).available >> 30U));
  }

  void check_node() {
    const Verdict ready = node::check_ready(status_->catching_up(), status_->height(), status_->block_time_ms(),
                                            chain_.parameters().block_interval_ms());
    if (!ready) warn(ready.error().detail);
    if (const v1::Upgrade& upgrade = chain_.governance().upgrade();
        upgrade.height() != 0 && upgrade.protocol_version() > protocol_version) {
      warn(fmt::format("upgrade this program before block {}", upgrade.height()));
    }
    pass(fmt::format("running at block {}, with {}", status_->height(), counted(status_->peers(), "peer")));
  }

  node::Home home_;
  std::string node_id_;
  std::optional<v1::GetStatusResponse> status_;
  v1::GetChainResponse chain_;

  std::string subject_;
  boost::json::array findings_;
  std::vector<std::vector<std::string>> rows_;
  size_t faults_ = 0;
};

}  // namespace

void add_doctor_command(Command program) {
  auto command = program.add({"doctor", "Check a node's config, keys, file permissions, ports, clock and disk",
                              "crosscheck doctor --home mynode"});
  auto& options = with_options<HomeOptions>(command);
  command.run([&options]() -> Result<Report> {
    if (access((options.home.root / ".").c_str(), R_OK) != 0) {
      const std::string cause = std::system_category().message(errno);
      return reject(Code::file_error, "cannot look into {}: {}; run this as the node's user, and name its --home",
                    options.home.root.string(), cause);
    }
    return Examination(options.home).run();
  });
}

}  // namespace crosscheck::cli
