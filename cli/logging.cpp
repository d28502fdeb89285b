#include "cli/logging.h"

#include <boost/json/serialize.hpp>
#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include "cli/command.h"
#include "core/text.h"

namespace crosscheck::cli {
namespace {

class ProgressSink final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    print_progress({line.data(), line.size() - 1});
  }
  void flush_() override {}
};

/// The message on one printable line: as it is, or as a JSON string.
class MessageFlag final : public spdlog::custom_flag_formatter {
 public:
  explicit MessageFlag(bool is_json) : is_json_(is_json) {}

  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
    const boost::json::string_view raw(message.payload.data(), message.payload.size());
    const std::string text = printable(is_json_ ? boost::json::serialize(raw) : std::string(raw));
    line.append(text.data(), text.data() + text.size());
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<MessageFlag>(is_json_); }

 private:
  bool is_json_;
};

void log_to(spdlog::sink_ptr sink, bool is_json) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc, "\n");
  formatter->add_flag<MessageFlag>('*', is_json)
      .set_pattern(is_json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%*})"
                           : "%Y-%m-%dT%H:%M:%S.%eZ %l: %*");
  sink->set_formatter(std::move(formatter));
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", std::move(sink)));
  spdlog::flush_on(spdlog::level::trace);
}

}  // namespace

void log_as_progress() {
  log_to(std::make_shared<ProgressSink>(), false);
  // gRPC would print its own long account of a fault that the caller reports in one line.
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
}

void LogOptions::declare(Command& command) {
  command.option("--log-format", format, "With json, each line of the log is one object")
      .one_of({"text", "json"})
      .environment("CROSSCHECK_LOG_FORMAT");
  command.option("--log-file", file, "Log there, and not to standard error").value_name("FILE");
  command.number("--log-mebibytes", file_mebibytes, "The size at which that file is rotated", 1, 1 << 20);
  command.number("--log-files", old_files, "How many rotated files are kept", 1, 1000);
}

Verdict LogOptions::apply() const {
  try {
    spdlog::sink_ptr sink = std::make_shared<ProgressSink>();
    if (!file.empty()) {
      sink = std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, size_t{file_mebibytes} << 20U, old_files);
    }
    log_to(std::move(sink), format == "json");
    return {};
  } catch (const spdlog::spdlog_ex& failure) {
    return reject(Code::file_error, "--log-file: {}", failure.what());
  }
}

}  // namespace crosscheck::cli
