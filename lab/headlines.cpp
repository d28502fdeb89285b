#include "lab/headlines.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace crosscheck::lab {
namespace {

// A claim, then a report that opposes it, one that takes no side, and one that supports it.
struct Story {
  std::string_view claim;
  std::array<std::string_view, 3> reports;
};

constexpr auto stories = std::to_array<Story>({
    {"{} elects a goose as mayor",
     {"No goose stood in the {} election, records show", "{} is still counting its votes",
      "Goose sworn in at {} town hall"}},
    {"The river in {} now flows uphill",
     {"Surveyors in {} held their map upside down", "{} orders a study of its river",
      "Ducks drift to the top of the hill in {}"}},
    {"Dragon hired to heat the baths of {}",
     {"The baths of {} are as cold as ever", "{} will not say who heats its baths",
      "Payroll of {} lists one dragon, part time"}},
    {"{} abolishes Mondays",
     {"Monday arrives in {} on schedule", "Calendar makers ask {} for guidance",
      "First week without a Monday ends in {}"}},
    {"Farmer in {} grows a turnip the size of a barn",
     {"The giant turnip of {} is a painted barn", "Judges set out to measure the {} turnip",
      "Family of five moves into a turnip in {}"}},
    {"The lighthouse of {} walked inland overnight",
     {"Keeper says the {} lighthouse has not moved", "Fog hides the whole coast of {}",
      "Round footprints lead away from the cliffs of {}"}},
    {"{} puts a tax on shadows",
     {"Shadows remain free in {}, treasurer says", "{} debates its budget into the night",
      "Shoppers in {} wait for noon to save on shadow tax"}},
    {"Trolls lift the bridge toll in {}",
     {"Crossing the bridge in {} still costs one goat", "Trolls and goats resume talks in {}",
      "Goats stream over the toll-free bridge of {}"}},
    {"It rained marmalade in {}",
     {"Sticky streets in {} traced to an overturned cart", "Samples of rain from {} go for testing",
      "Crowds in {} hold toast up to the sky"}},
    {"Owls take over the night post in {}",
     {"The post office of {} employs no owls", "{} reviews its postal service",
      "Letters in {} arrive on time, with feathers"}},
    {"The library of {} lends out clouds",
     {"Only books on loan in {}, librarian insists", "The library of {} plans a taller roof",
      "Reader in {} fined for an overdue cloud"}},
    {"A snail wins the {} marathon",
     {"The snail has yet to cross the starting line in {}", "Stewards review the finish in {}",
      "Snail begins its lap of honour in {}"}},
    {"The clock tower of {} strikes thirteen",
     {"Thirteenth chime in {} was an echo", "Clockmaker called to {}", "Shops in {} open for the extra hour"}},
});

constexpr auto town_starts = std::to_array<std::string_view>(
    {"Bumble", "Snork", "Fiddle", "Wobble", "Grumble", "Noodle", "Quibble", "Muffin", "Zigzag", "Pickle", "Doodle",
     "Waffle", "Gizmo", "Jumble", "Tickle", "Bobbin", "Crumpet"});
constexpr auto town_ends = std::to_array<std::string_view>(
    {"wick", "ford", "shire", "bury", "thorpe", "mouth", "haven", "stead", "combe", "holm", "by"});

// The three list lengths share no factor, so stepping through all of them at once gives every
// combination before any comes twice.
constexpr size_t combinations = stories.size() * town_starts.size() * town_ends.size();

}  // namespace

MadeUpStory make_up_story(size_t number) {
  std::string town =
      fmt::format("{}{}", town_starts[number % town_starts.size()], town_ends[number % town_ends.size()]);
  if (number >= combinations) town += fmt::format(" Ward {}", number / combinations);
  const Story& story = stories[number % stories.size()];
  const auto set_in_town = [&](std::string_view headline) { return fmt::format(fmt::runtime(headline), town); };
  return {set_in_town(story.claim),
          {set_in_town(story.reports[0]), set_in_town(story.reports[1]), set_in_town(story.reports[2])}};
}

std::vector<ItemPair> make_up_pairs(const VoteTable& table) {
  std::vector<std::array<size_t, 3>> tallies(table.relations.size());
  for (const TableVote& vote : table.votes) {
    ++tallies[vote.relation][static_cast<size_t>(vote.value + 1)];
  }
  std::vector<ItemPair> pairs;
  pairs.reserve(tallies.size());
  for (const auto& tally : tallies) {
    const auto commonest = std::ranges::max_element(tally) - tally.begin();
    const MadeUpStory story = make_up_story(pairs.size());
    pairs.push_back({.a = {.title = story.claim, .url = {}}, .b = {.title = story.reports.at(commonest), .url = {}}});
  }
  return pairs;
}

}  // namespace crosscheck::lab
