#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "node/config.h"

namespace prometheus {
class Exposer;
class Collectable;
struct ClientMetric;
struct MetricFamily;
enum class MetricType;
}  // namespace prometheus

namespace crosscheck::node {

/// How many observations fell at or below each bound, and past the last.
struct Distribution {
  std::vector<double> bounds;
  std::vector<uint64_t> counts = std::vector<uint64_t>(bounds.size() + 1);
  double sum = 0;

  void observe(double value);
};

/// The figures of one scrape. The samples of one name must be added in a row.
class MetricList {
 public:
  using Labels = std::map<std::string, std::string>;

  MetricList();
  MetricList(const MetricList&) = delete;
  MetricList& operator=(const MetricList&) = delete;
  ~MetricList();

  void gauge(std::string_view name, std::string_view help, double value, const Labels& labels = {});
  void counter(std::string_view name, std::string_view help, double value, const Labels& labels = {});
  void histogram(std::string_view name, std::string_view help, const Distribution& distribution);

  /// In Prometheus's text format.
  std::string text() const;
  const std::vector<prometheus::MetricFamily>& families() const { return families_; }

 private:
  prometheus::ClientMetric& add(std::string_view name, std::string_view help, prometheus::MetricType type,
                                const Labels& labels);

  std::vector<prometheus::MetricFamily> families_;
};

/// Called on any thread, for each scrape.
using MetricSource = std::function<void(MetricList&)>;

/// Memory, processor time and descriptors, under the names that Prometheus's own clients use.
void add_process_metrics(MetricList& metrics);

inline double in_tokens(uint64_t units) { return static_cast<double>(units) / Amount::units_per_token; }

/// Serves /metrics for a process that has no HTTP port of its own.
class MetricsPort {
 public:
  static Result<std::unique_ptr<MetricsPort>> open(const Endpoint& address, MetricSource source);

  MetricsPort(const Endpoint& address, MetricSource source);
  ~MetricsPort();

 private:
  std::shared_ptr<prometheus::Collectable> source_;
  std::unique_ptr<prometheus::Exposer> server_;
};

}  // namespace crosscheck::node
