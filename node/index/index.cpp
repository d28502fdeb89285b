#include "node/index/index.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <ranges>

#include "contracts/tables.h"
#include "node/index/refit.h"

namespace crosscheck::node::index {
namespace {

using namespace std::chrono_literals;

constexpr auto tick_interval = 250ms;
/// Each refit makes every open page ask for its data again.
constexpr auto min_refit_pause = 1s;
/// Then other tasks get a turn.
constexpr auto max_following_time = 20ms;
/// Each tick looks for the documents of the newest items that lack them, and of the next few of all the others.
constexpr size_t newest_documents_per_tick = 128;
constexpr size_t older_documents_per_tick = 1024;

bool bears_on_model(const v1::Message& message) {
  return message.has_ballot() || message.has_reveal_stake() || message.bond().role() == v1::ROLE_STAKER ||
         message.unbond().role() == v1::ROLE_STAKER;
}

}  // namespace

v1::IndexStatus Index::View::status() const {
  const ProvisionalModel& model = contents_->graph.model();
  v1::IndexStatus status;
  status.set_height(contents_->height.value);
  status.set_chain_height(store_->height().value);
  status.set_revision(contents_->changes.revision());
  status.set_model_height(model.height.value);
  status.set_model_current(!contents_->loading && contents_->model_inputs_seen == contents_->model_inputs);
  status.set_viewpoints(model.viewpoints.size());
  status.set_loading(contents_->loading);
  return status;
}

Index::Index(const std::filesystem::path& folder, const IndexConfig& config, Store& store,
             std::function<void()> on_change, const TaskQueue::OnException& on_fault)
    : config_(config),
      store_(&store),
      on_change_(std::move(on_change)),
      pacer_(store),
      follower_(1, on_fault),
      fitter_(1, on_fault),
      archive_(folder, store, [this] { follower_.post([this] { list_shown_items(); }); }, on_fault) {
  lower_priority(follower_, "index", Niceness::prompt);
  lower_priority(fitter_, "index-model", Niceness::idle);
  follower_.post([this] {
    load();
    tick();
  });
}

void Index::stop() {
  stop_.request_stop();
  follower_.stop();
  fitter_.stop();
  archive_.stop();
}

Index::View Index::view() const {
  const std::scoped_lock turn(turnstile_);
  return View(*this);
}

std::unique_lock<std::shared_mutex> Index::lock_for_change() {
  const std::scoped_lock turn(turnstile_);
  return std::unique_lock(mutex_);
}

void Index::wake() {
  if (!is_woken_.exchange(true)) follower_.post([this] { follow(); });
}

void Index::load() {
  const auto state = store_->snapshot();
  Graph graph = read_graph(*store_, *state, stop_.get_token());
  undocumented_.clear();
  for (uint32_t item = 0; item < graph.items().size() && !stop_.stop_requested(); ++item) {
    const auto bytes = store_->blobs().document(graph.items()[item].id);
    if (!bytes) {
      undocumented_.insert(undocumented_.end(), item);
    } else if (const auto document = decode_document(*bytes)) {
      graph.show(item, *document);
    }
  }
  if (stop_.stop_requested()) return;
  {
    const auto lock = lock_for_change();
    std::swap(contents_.graph, graph);
    contents_.height = state->height();
    contents_.voting_cycle = contracts::tables::progress.get(*state).voting_cycle();
    contents_.loading = false;
    contents_.changes.touch_everything();
    inputs_at_load_ = ++contents_.model_inputs;
    list_shown_items();
  }
  on_change_();
}

void Index::list_shown_items() {
  if (contents_.loading) return;
  std::vector<ItemId> shown;
  for (const ItemNode& item : contents_.graph.items()) {
    if (item.story != no_number) shown.push_back(item.id);
  }
  archive_.set_items(std::move(shown));
}

void Index::tick() {
  if (contents_.loading) return;
  std::vector<uint32_t> items;
  auto older = undocumented_.lower_bound(next_undocumented_);
  while (older != undocumented_.end() && items.size() < older_documents_per_tick) items.push_back(*older++);
  next_undocumented_ = older == undocumented_.end() ? 0 : *older;
  if (items.size() < undocumented_.size()) {
    std::ranges::copy(undocumented_ | std::views::reverse | std::views::take(newest_documents_per_tick),
                      std::back_inserter(items));
  }
  look_for_documents(items);
  start_refit();
  follower_.post_after(tick_interval, [this] { tick(); });
}

void Index::look_for_documents(std::span<const uint32_t> items) {
  std::map<uint32_t, Document> found;
  for (const uint32_t item : items) {
    const auto bytes = store_->blobs().document(contents_.graph.items()[item].id);
    if (!bytes) {
      undocumented_.insert(item);
      continue;
    }
    // What is no document never will be, since the id is its hash.
    undocumented_.erase(item);
    if (auto document = decode_document(*bytes)) found.emplace(item, std::move(*document));
  }
  if (found.empty()) return;
  {
    const auto lock = lock_for_change();
    Graph& graph = contents_.graph;
    std::vector<ItemId> ids;
    for (const auto& [item, document] : found) {
      graph.show(item, document);
      ids.push_back(graph.items()[item].id);
      contents_.changes.touch(item);
      for (const uint32_t relation : graph.items()[item].relations) {
        contents_.changes.touch(graph.relations()[relation].other(item));
      }
    }
    archive_.add_items(std::move(ids));
  }
  on_change_();
}

void Index::follow() {
  if (const auto rest = pacer_.rest_left(); rest > 0ms) {
    follower_.post_after(rest, [this] { follow(); });
    return;
  }
  is_woken_ = false;
  archive_.wake();
  if (contents_.loading) return;
  pacer_.begin_step();
  add_next_blocks();
  pacer_.end_step();
}

void Index::add_next_blocks() {
  const auto latest = store_->snapshot();
  const auto until = TaskQueue::Clock::now() + max_following_time;
  while (contents_.height < latest->height()) {
    if (TaskQueue::Clock::now() > until) return wake();
    const auto transactions = read_transactions(*store_, contents_.height + 1);
    if (!transactions) {
      spdlog::info("the index fell behind the blocks that are kept, and reads the state again");
      return load();
    }
    add_block(contents_.height + 1, *transactions, *latest);
  }
}

void Index::add_block(Height height, std::span<const v1::FinalTransaction> transactions, const Snapshot& latest) {
  std::set<ItemId> posted;
  for (const v1::FinalTransaction& transaction : transactions) {
    for (const v1::Event& event : transaction.receipt().events()) {
      if (event.has_item_posted()) posted.insert(ItemId::of(event.item_posted()));
    }
  }
  if (!posted.empty()) {
    const int64_t time_ms = block_time_ms(*store_, height);
    std::vector<uint32_t> items;
    {
      const auto lock = lock_for_change();
      items.reserve(posted.size());
      for (const ItemId& id : posted) items.push_back(contents_.graph.add_item(id, height, time_ms));
    }
    look_for_documents(items);
  }
  const uint64_t voting_cycle = contracts::tables::progress.get(latest).voting_cycle();
  {
    const auto lock = lock_for_change();
    if (std::exchange(contents_.voting_cycle, voting_cycle) != voting_cycle) contents_.changes.touch_everything();
    cast_votes(transactions, latest);
    contents_.height = height;
  }
  on_change_();
}

void Index::cast_votes(std::span<const v1::FinalTransaction> transactions, const Snapshot& latest) {
  Graph& graph = contents_.graph;
  const auto number_of = [&](const Bytes& id) {
    const uint32_t item = graph.find_item(ItemId::of(id));
    if (item == no_number) throw DiskFault("a stored ballot names an item that the state lacks");
    return item;
  };
  std::vector<uint32_t> voted_on;
  for (const v1::FinalTransaction& transaction : transactions) {
    if (transaction.receipt().code() != v1::CODE_OK) continue;
    for (const v1::Message& message : transaction.body().messages()) {
      if (bears_on_model(message)) ++contents_.model_inputs;
      if (message.ballot().votes().empty()) continue;
      const uint32_t voter = graph.add_voter(Address::of(transaction.body().sender()));
      for (const v1::Vote& vote : message.ballot().votes()) {
        voted_on.push_back(graph.add_relation(number_of(vote.item_a()), number_of(vote.item_b())));
        graph.cast(voter, voted_on.back(), vote.value());
      }
    }
  }
  std::ranges::sort(voted_on);
  voted_on.erase(std::ranges::unique(voted_on).begin(), voted_on.end());
  for (const uint32_t number : voted_on) {
    graph.rule_again(number);
    const RelationNode& relation = graph.relations()[number];
    if (relation.cycle != contents_.voting_cycle) {
      const auto [first, second] =
          std::minmax(graph.items()[relation.items[0]].id, graph.items()[relation.items[1]].id);
      graph.set_cycle(number, contracts::tables::relations.get(latest, first, second).cycle());
    }
    if (!relation.shown) continue;
    for (const uint32_t item : relation.items) contents_.changes.touch(item);
  }
}

void Index::purge(std::span<const ItemId> items) {
  std::packaged_task<void()> look_again([this, items] {
    std::vector<uint32_t> known;
    {
      const auto lock = lock_for_change();
      for (const ItemId& id : items) {
        const uint32_t item = contents_.graph.find_item(id);
        if (item == no_number) continue;
        known.push_back(item);
        if (!store_->blobs().document(id)) contents_.graph.hide(item);
      }
      contents_.changes.touch_everything();
    }
    look_for_documents(known);
    on_change_();
  });
  const std::future<void> done = look_again.get_future();
  follower_.post(std::move(look_again));
  // It also ends if the index stops, and the task is dropped.
  done.wait();
  archive_.erase_purged(items);
}

void Index::start_refit() {
  if (contents_.model_inputs_seen == contents_.model_inputs || TaskQueue::Clock::now() < next_refit_) return;
  if (pacer_.rest_left() > 0ms) return;
  next_refit_ = TaskQueue::Clock::time_point::max();
  const auto copying_began = thread_cpu_time();
  VoteCopy copy = copy_votes(contents_.graph, contents_.height, config_.model_max_votes);
  const auto copying = thread_cpu_time() - copying_began;
  fitter_.post([this, copy = std::move(copy), copying, inputs = contents_.model_inputs] {
    const auto began = thread_cpu_time();
    auto model = fit_model(copy, *store_, stop_.get_token());
    follower_.post([this, model = std::move(model), inputs, cost = copying + thread_cpu_time() - began]() mutable {
      finish_refit(std::move(model), inputs, cost);
    });
  });
}

void Index::finish_refit(Result<ProvisionalModel> model, uint64_t inputs, std::chrono::nanoseconds cost) {
  const auto began = thread_cpu_time();
  if (!model) {
    spdlog::warn("the provisional model was not refitted: {}", model.error().detail);
  } else if (inputs >= inputs_at_load_) {
    const std::vector<Ruling> rulings = contents_.graph.rulings_under(*model);
    {
      const auto lock = lock_for_change();
      contents_.graph.adopt(std::move(*model), rulings);
      contents_.model_inputs_seen = inputs;
      contents_.changes.touch_everything();
    }
    on_change_();
  }
  cost += thread_cpu_time() - began;
  const std::chrono::nanoseconds pause = cost * (100 - config_.model_cpu_percent) / config_.model_cpu_percent;
  next_refit_ = TaskQueue::Clock::now() + std::max<std::chrono::nanoseconds>(pause, min_refit_pause);
  spdlog::debug("refitting the provisional model took {} ms of one core", cost / 1ms);
}

}  // namespace crosscheck::node::index
