#include "cli/services.h"

#include "cli/service_metrics.h"
#include "solver/als.h"
#include "workers/plugin.h"
#include "workers/worker.h"

namespace crosscheck::cli {
namespace {

workers::Roles roles_of(const node::ServicesConfig& config) {
  workers::Roles roles{nullptr, config.validator, config.attester, config.claim_delay_blocks};
  if (config.solver && config.solver_plugin.empty()) roles.solver = solver::default_algorithm();
  if (config.solver && !config.solver_plugin.empty()) roles.solver = workers::plugin_algorithm(config.solver_plugin);
  return roles;
}

}  // namespace

RunningServices::RunningServices(const node::Home& home, const node::ServicesConfig& config,
                                 std::unique_ptr<client::NodeApi> node, const SecretKey& key)
    : node_(std::move(node)),
      worker_(std::make_unique<workers::Worker>(*node_, key, home.services_folder(), config.budget,
                                                workers::services_for(roles_of(config)))),
      metrics_(std::make_shared<ServiceMetrics>()),
      thread_([this](const std::stop_token& stop) {
        worker_->run(stop, std::bind_front(&ServiceMetrics::note_step, metrics_));
      }) {}

RunningServices::~RunningServices() = default;

node::MetricSource RunningServices::metrics() const { return std::bind_front(&ServiceMetrics::add_to, metrics_); }

}  // namespace crosscheck::cli
