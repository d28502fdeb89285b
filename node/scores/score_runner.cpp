#include "node/scores/score_runner.h"

#include <unistd.h>

#include "node/scores/score_peer.h"

namespace crosscheck::node {
namespace {

constexpr int score_niceness = 5;
constexpr p2p::Time score_tick_interval{250};
/// Well past the longest list, so that one too long is told so in its own terms.
constexpr size_t max_put_scores_bytes = size_t{1} << 20U;

}  // namespace

ScoreRunner::ScoreRunner(const p2p::TransportSettings& settings, std::optional<SecretKey> key,
                         std::filesystem::path folder, p2p::Transport& transport)
    : peer_(std::make_unique<ScorePeer>(
          ScorePeer::Identity{settings.chain_id, p2p::node_id_of(settings.secret), std::move(key)}, std::move(folder),
          transport)) {
  post([](ScorePeer& peer) {
    // On Linux this slows only this thread, and only while the chain's threads want the same core.
    std::ignore = nice(score_niceness);
    peer.restore_lists();
  });
}

ScoreRunner::~ScoreRunner() { stop(); }

void ScoreRunner::stop() {
  std::unique_lock lock(mutex_);
  auto loop = std::move(loop_);
  lock.unlock();
  loop.reset();
  peer_.reset();
}

template <class Request>
void ScoreRunner::serve(Routes& routes, void (ScorePeer::*method)(OpenCall, p2p::Time), size_t max_bytes) {
  const auto handler = [this, method](OpenCall call) {
    post([this, method, held = std::make_shared<OpenCall>(std::move(call))](ScorePeer& peer) {
      (peer.*method)(std::move(*held), clock_.steady());
    });
  };
  routes.add_deferred<Request>(handler, max_bytes);
}

void ScoreRunner::add_routes(Routes& routes) {
  serve<v1::GetCredibilityRequest>(routes, &ScorePeer::get_credibility);
  serve<v1::GetScoresRequest>(routes, &ScorePeer::get_scores);
  serve<v1::PutScoresRequest>(routes, &ScorePeer::put_scores, max_put_scores_bytes);
  routes.on_stop([this] { stop(); });
}

void ScoreRunner::start(EventLoop::Failed failed) {
  const auto advance = [this] {
    peer_->flush(clock_.steady());
    return clock_.steady() + score_tick_interval;
  };
  loop_->start("scores", advance, std::move(failed));
}

void ScoreRunner::post(Task task) {
  const std::scoped_lock lock(mutex_);
  if (loop_) loop_->post(EventLoop::Priority::bulk, [this, task = std::move(task)] { task(*peer_); });
}

void ScoreRunner::committed(std::shared_ptr<const Snapshot> state, std::function<bool()> is_catching_up) {
  post([state = std::move(state), is_catching_up = std::move(is_catching_up)](ScorePeer& peer) {
    peer.committed(state, is_catching_up());
  });
}

void ScoreRunner::release_snapshots() {
  post([](ScorePeer& peer) { peer.release_snapshots(); });
}

void ScoreRunner::peer_up(p2p::PeerId peer) {
  post([peer](ScorePeer& own) { own.peer_up(peer); });
}

void ScoreRunner::peer_down(p2p::PeerId peer) {
  post([peer](ScorePeer& own) { own.peer_down(peer); });
}

void ScoreRunner::told(p2p::PeerId link, const p2p::NodeId& sender, p2p::SharedBytes letter) {
  post([this, link, sender, letter = std::move(letter)](ScorePeer& peer) {
    peer.hear(link, sender, *letter, clock_.steady());
  });
}

}  // namespace crosscheck::node
