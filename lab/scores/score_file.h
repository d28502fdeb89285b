#pragma once

#include <filesystem>

#include "core/error.h"
#include "credibility/score_finder.h"

namespace crosscheck::lab {

struct ScoreTable {
  /// In the order that the file first names them, as the rows are.
  std::vector<std::string> items;
  credibility::ScoreMatrix matrix;
};

/// From 0 to 1, or a percentage as a spreadsheet shows it.
Result<double> parse_score(std::string_view cell);

/// Columns: annotator, item and score. A later row replaces an earlier score.
Result<ScoreTable> read_scores(const std::filesystem::path& path);

}  // namespace crosscheck::lab
