#include "cli/progress_bar.h"

#include <unistd.h>

#include "cli/output.h"
#include "core/progress_text.h"
#include "core/text.h"

namespace crosscheck::cli {

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressBar::show(std::string_view label, uint64_t done, uint64_t total) {
  const auto now = std::chrono::steady_clock::now();
  const bool is_new = label != label_;
  if (!is_new && done < total && now < due_) return;
  std::string line(label);
  if (total > 0) line += ' ' + progress_text(done, total);
  if (line == line_) return;
  if (is_new) end_line();
  label_ = label;
  line_ = std::move(line);
  due_ = now + std::chrono::milliseconds(on_terminal_ ? 100 : 1000);
  if (!on_terminal_) return print_progress(line_);
  std::ignore = std::fputs(('\r' + printable(line_)).c_str(), stderr);
  is_line_open_ = true;
}

void ProgressBar::end_line() {
  if (std::exchange(is_line_open_, false)) print_progress("");
}

}  // namespace crosscheck::cli
