#pragma once

#include "node/api/routes.h"
#include "node/runtime/event_loop.h"
#include "node/store/store.h"
#include "p2p/transport/transport.h"

namespace crosscheck::node {

class ScorePeer;

/// Gives a ScorePeer a thread of its own, so that consensus never waits for scores. Safe on any thread.
class ScoreRunner {
 public:
  /// `key` signs this node's sums, if it is a producer's signing key or a bonded account's.
  ScoreRunner(const p2p::TransportSettings& settings, std::optional<SecretKey> key, std::filesystem::path folder,
              p2p::Transport& transport);
  ScoreRunner(const ScoreRunner&) = delete;
  ScoreRunner& operator=(const ScoreRunner&) = delete;
  ~ScoreRunner();

  /// The Credibility service.
  void add_routes(Routes& routes);
  void start(EventLoop::Failed failed);

  void committed(std::shared_ptr<const Snapshot> state, std::function<bool()> is_catching_up);
  void release_snapshots();
  void peer_up(p2p::PeerId peer);
  void peer_down(p2p::PeerId peer);
  void told(p2p::PeerId link, const p2p::NodeId& sender, p2p::SharedBytes letter);

 private:
  using Task = std::function<void(ScorePeer&)>;

  void post(Task task);
  /// Drops the open calls too.
  void stop();
  template <class Request>
  void serve(Routes& routes, void (ScorePeer::*method)(OpenCall, p2p::Time), size_t max_bytes = usual_request_bytes);

  SystemClock clock_;
  std::unique_ptr<ScorePeer> peer_;
  std::mutex mutex_;
  /// Null once stopped.
  std::unique_ptr<EventLoop> loop_ = std::make_unique<EventLoop>();
};

}  // namespace crosscheck::node
