#pragma once

#include "node/api/encoding.h"
#include "node/api/gate.h"
#include "node/api/task_queue.h"

namespace crosscheck::node {

/// A request that the gate has admitted, and that nothing has parsed yet.
struct RawRequest {
  const Route* route;
  Caller caller;
  Encoding encoding;
  Bytes body;
};

/// Runs the handlers of routes, apart from any port. Each method returns at once, and replies on any thread.
class Api {
 public:
  struct Stream;
  using OpenStream = std::shared_ptr<Stream>;

  Api(const Routes& routes, Gate& gate, const TaskQueue::OnException& on_exception);
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;
  ~Api() { stop(); }

  const Routes& routes() const { return *routes_; }
  Gate& gate() const { return *gate_; }

  void serve(RawRequest request, Reply<Bytes> reply);
  void serve(const Routes::PageHandler& handler, PageRequest request, Reply<Page> reply);

  Result<OpenStream> open_stream(RawRequest request);
  /// Replies with the next message, or with nothing at the end. One at a time: nothing is read ahead or queued, so a
  /// client that stalls costs no work.
  void pull(OpenStream stream, Reply<std::optional<Bytes>> reply);
  /// Ends the pull that is waiting, and any later one, with an error.
  void cancel(OpenStream stream);
  /// To be called after each block. It only adds an entry to a queue, and may outlive the API.
  std::function<void()> stream_waker();

  /// Answers all that is queued or that comes later, and every stream, with Code::unavailable.
  void stop();

 private:
  void run(const RawRequest& raw, Reply<Bytes> reply, Gate::Lease lease);
  void advance(const OpenStream& stream, Reply<std::optional<Bytes>> reply);

  const Routes* routes_;
  Gate* gate_;
  TaskQueue workers_;
  /// One thread, so that streams which read old blocks take turns and leave the workers to other calls.
  std::shared_ptr<TaskQueue> streamer_;
  /// Only that thread touches it.
  std::map<OpenStream, Reply<std::optional<Bytes>>> awaiting_block_;
};

}  // namespace crosscheck::node
