#pragma once

#include <set>

#include "cli/cycle_report.h"

namespace crosscheck::cli {

/// One line of progress under the name of a stage.
void narrate(std::string_view stage, std::string_view line);

/// Tells of each thing that happens in a cycle, once.
class Narrator {
 public:
  explicit Narrator(Namer name) : name_(std::move(name)) {}

  void tell(const v1::GetCycleResponse& state);

 private:
  void say(std::string_view stage, const std::string& line);
  void tell_bids(const v1::GetCycleResponse& state);
  void tell_draw(const v1::GetCycleResponse& state, const v1::Draw& draw);

  Namer name_;
  std::set<std::string> said_;
};

}  // namespace crosscheck::cli
