#include "lab/paper_graph.h"

#include <boost/pending/disjoint_sets.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "lab/draws.h"

namespace crosscheck::lab {
namespace {

// The paper prints 5,000 edges and a chance of 0.4, which do not give the graph that it describes. These do.
constexpr size_t typed_edges = 50'000;
constexpr double space_chance = 0.32;
constexpr uint64_t letter_keys = 5;
// Beta: how often the two ends strike their keys independently, and not the same one.
constexpr double independent_chance = 0.6;

char strike_key(Random& random) {
  return draw_share(random) < space_chance ? ' ' : static_cast<char>('a' + (random() % letter_keys));
}

// Both ends of an edge are typed at once, each up to its first space.
std::array<std::string, 2> type_words(Random& random) {
  std::array<std::string, 2> words;
  while (!words[0].ends_with(' ') || !words[1].ends_with(' ')) {
    const char first = strike_key(random);
    const char second = draw_share(random) < independent_chance ? strike_key(random) : first;
    if (!words[0].ends_with(' ')) words[0] += first;
    if (!words[1].ends_with(' ')) words[1] += second;
  }
  return words;
}

}  // namespace

PaperGraph generate_paper_graph(uint64_t seed) {
  Random random(seed);
  boost::unordered_flat_map<std::string, uint32_t> items;
  const auto item_of = [&](const std::string& word) { return items.emplace(word, items.size()).first->second; };
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> edges_between;
  for (size_t typed = 0; typed < typed_edges;) {
    const auto words = type_words(random);
    if (words[0] == words[1]) continue;
    const uint32_t first = item_of(words[0]);
    const uint32_t second = item_of(words[1]);
    ++edges_between[std::minmax(first, second)];
    ++typed;
  }

  boost::disjoint_sets_with_storage<> components(items.size());
  for (const auto& [ends, edges] : edges_between) components.union_set(size_t{ends.first}, size_t{ends.second});
  std::vector<size_t> sizes(items.size());
  for (size_t item = 0; item < items.size(); ++item) ++sizes[components.find_set(item)];
  const auto largest = static_cast<size_t>(std::ranges::max_element(sizes) - sizes.begin());

  PaperGraph graph{.typed_items = items.size(), .items = sizes[largest]};
  for (const auto& [ends, edges] : edges_between) {
    if (components.find_set(size_t{ends.first}) != largest) continue;
    graph.relations.push_back({ends.first, ends.second, edges});
    graph.edges += edges;
  }
  std::ranges::stable_sort(graph.relations, std::greater(), &PaperGraph::Relation::edges);
  return graph;
}

}  // namespace crosscheck::lab
