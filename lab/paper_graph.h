#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace crosscheck::lab {

/// The largest component of the News Graph paper's random multigraph of items. Each edge stands for one vote.
struct PaperGraph {
  struct Relation {
    uint32_t first_item = 0;
    uint32_t second_item = 0;
    uint32_t edges = 0;
  };

  /// Before the other components were dropped.
  size_t typed_items = 0;
  size_t items = 0;
  size_t edges = 0;
  /// Those with the most edges first.
  std::vector<Relation> relations;
};

/// By the Random Typing Generator of Akoglu and Faloutsos.
PaperGraph generate_paper_graph(uint64_t seed);

}  // namespace crosscheck::lab
