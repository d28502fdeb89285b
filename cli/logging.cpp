#include "cli/logging.h"

#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include "cli/output.h"

namespace crosscheck::cli {
namespace {

class ProgressSink final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    print_progress({line.data(), line.size()});
  }
  void flush_() override {}
};

}  // namespace

void log_as_progress() {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", std::make_shared<ProgressSink>()));
  spdlog::set_formatter(
      std::make_unique<spdlog::pattern_formatter>("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc, ""));
  // gRPC would print its own long account of a fault that the caller reports in one line.
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
}

}  // namespace crosscheck::cli
