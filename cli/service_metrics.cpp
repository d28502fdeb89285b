#include "cli/service_metrics.h"

#include "contracts/accounts.h"
#include "workers/budget.h"

namespace crosscheck::cli {

void ServiceMetrics::note_step(uint64_t height, const v1::Account& account, size_t troubles) {
  const std::scoped_lock lock(mutex_);
  height_ = height;
  stepped_ = std::chrono::system_clock::now();
  troubles_ += troubles;
  account_ = account;
}

void ServiceMetrics::add_to(node::MetricList& metrics) const {
  const std::scoped_lock lock(mutex_);
  metrics.gauge("crosscheck_services_height", "The latest block that the services have acted on", height_);
  metrics.gauge("crosscheck_services_step_timestamp_seconds", "When they did",
                std::chrono::duration<double>(stepped_.time_since_epoch()).count());
  metrics.counter("crosscheck_services_troubles_total", "What went wrong, as the log tells", troubles_);
  if (height_ == 0) return;
  metrics.gauge("crosscheck_services_balance_tokens", "What their key has for fees and bonds",
                node::in_tokens(account_.balance()));
  for (const v1::Role role : workers::service_roles) {
    metrics.gauge("crosscheck_services_bond_tokens", "Their bonds",
                  node::in_tokens(contracts::deposit_of(account_, role).amount()), {{"role", words(role)}});
  }
  for (const v1::Role role : workers::service_roles) {
    metrics.gauge("crosscheck_services_at_risk_tokens", "The part that stands behind a bid, seat or challenge",
                  node::in_tokens(contracts::deposit_of(account_, role).at_risk()), {{"role", words(role)}});
  }
}

}  // namespace crosscheck::cli
