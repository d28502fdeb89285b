#include "node/watch/metrics.h"

#include <prometheus/collectable.h>
#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace crosscheck::node {
namespace {

const std::chrono::duration<double> process_start = std::chrono::system_clock::now().time_since_epoch();

class CollectedSource final : public prometheus::Collectable {
 public:
  explicit CollectedSource(MetricSource source) : source_(std::move(source)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    MetricList metrics;
    source_(metrics);
    add_process_metrics(metrics);
    return metrics.families();
  }

 private:
  MetricSource source_;
};

double seconds_in(const timeval& time) { return time.tv_sec + time.tv_usec / 1e6; }

}  // namespace

void Distribution::observe(double value) {
  ++counts[std::ranges::lower_bound(bounds, value) - bounds.begin()];
  sum += value;
}

MetricList::MetricList() = default;
MetricList::~MetricList() = default;

prometheus::ClientMetric& MetricList::add(std::string_view name, std::string_view help, prometheus::MetricType type,
                                          const Labels& labels) {
  if (families_.empty() || families_.back().name != name) {
    families_.push_back({.name = std::string(name), .help = std::string(help), .type = type});
  }
  prometheus::ClientMetric& sample = families_.back().metric.emplace_back();
  for (const auto& [label, value] : labels) sample.label.push_back({label, value});
  return sample;
}

void MetricList::gauge(std::string_view name, std::string_view help, double value, const Labels& labels) {
  add(name, help, prometheus::MetricType::Gauge, labels).gauge.value = value;
}

void MetricList::counter(std::string_view name, std::string_view help, double value, const Labels& labels) {
  add(name, help, prometheus::MetricType::Counter, labels).counter.value = value;
}

void MetricList::histogram(std::string_view name, std::string_view help, const Distribution& distribution) {
  auto& histogram = add(name, help, prometheus::MetricType::Histogram, {}).histogram;
  histogram.sample_sum = distribution.sum;
  for (size_t index = 0; index < distribution.counts.size(); ++index) {
    histogram.sample_count += distribution.counts[index];
    const bool is_last = index == distribution.bounds.size();
    histogram.bucket.push_back(
        {histogram.sample_count, is_last ? std::numeric_limits<double>::infinity() : distribution.bounds[index]});
  }
}

std::string MetricList::text() const { return prometheus::TextSerializer().Serialize(families_); }

void add_process_metrics(MetricList& metrics) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  metrics.counter("process_cpu_seconds_total", "Processor time used",
                  seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime));
  metrics.gauge("process_start_time_seconds", "When the process started", process_start.count());

  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages) {
    metrics.gauge("process_resident_memory_bytes", "Memory in use", resident_pages * sysconf(_SC_PAGESIZE));
  }
  std::error_code error;
  size_t descriptors = 0;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end; entry != end; entry.increment(error)) {
    ++descriptors;
  }
  if (!error) metrics.gauge("process_open_fds", "Open files and sockets", descriptors);
  metrics.gauge("process_max_fds", "The most that may be open", sysconf(_SC_OPEN_MAX));
}

Result<std::unique_ptr<MetricsPort>> MetricsPort::open(const Endpoint& address, MetricSource source) {
  try {
    return std::make_unique<MetricsPort>(address, std::move(source));
  } catch (const std::runtime_error&) {
    return reject(Code::unavailable, "cannot serve metrics on {}: choose a free port on this machine", address.text());
  }
}

MetricsPort::MetricsPort(const Endpoint& address, MetricSource source)
    : source_(std::make_shared<CollectedSource>(std::move(source))),
      server_(std::make_unique<prometheus::Exposer>(address.text())) {
  server_->RegisterCollectable(source_);
}

MetricsPort::~MetricsPort() = default;

}  // namespace crosscheck::node
