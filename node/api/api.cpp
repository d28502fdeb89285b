#include "node/api/api.h"

namespace crosscheck::node {
namespace {

constexpr size_t api_worker_threads = 4;

}  // namespace

struct Api::Stream {
  RawRequest request;
  Gate::Lease lease;
  Route::Source source;
  bool is_cancelled = false;

  Result<StreamStep> step(Route::Message& message) {
    if (is_cancelled) return reject(Code::unavailable, "the stream was cancelled");
    if (!source) {
      const auto decoded = decode_request(*request.route->request_type, request.encoding, request.body);
      CROSSCHECK_TRY(decoded);
      auto opened = request.route->open_stream(**decoded);
      CROSSCHECK_TRY(opened);
      source = std::move(*opened);
    }
    return source(message);
  }
};

Api::Api(const Routes& routes, Gate& gate, const TaskQueue::OnException& on_exception)
    : routes_(&routes),
      gate_(&gate),
      workers_(api_worker_threads, on_exception),
      streamer_(std::make_shared<TaskQueue>(1, on_exception)) {}

void Api::serve(RawRequest request, Reply<Bytes> reply) {
  auto lease = gate_->hold(Gate::Holding::call, request.caller, request.body.size());
  if (!lease) return reply(std::unexpected(lease.error()));
  workers_.post([this, request = std::move(request), reply = std::move(reply), lease = std::move(*lease)]() mutable {
    run(request, std::move(reply), std::move(lease));
  });
}

void Api::run(const RawRequest& raw, Reply<Bytes> reply, Gate::Lease lease) {
  auto request = decode_request(*raw.route->request_type, raw.encoding, raw.body);
  if (!request) return reply(std::unexpected(request.error()));
  if (requested_wait_ms(**request) > 0) {
    auto seat = gate_->hold(Gate::Holding::waiting_call, raw.caller, (*request)->SpaceUsedLong());
    if (!seat) return reply(std::unexpected(seat.error()));
    lease = std::move(*seat);
  }
  auto encode = [gate = gate_, caller = raw.caller, encoding = raw.encoding, reply = std::move(reply),
                 lease = std::move(lease)](const Result<const Route::Message*>& response) mutable {
    lease.reset();
    if (!response) return reply(std::unexpected(response.error()));
    auto answer = encode_response(**response, encoding);
    if (answer) gate->count_answer(caller, answer->size());
    reply(std::move(answer));
  };
  raw.route->handler(std::make_unique<Call>(raw.caller, std::move(*request),
                                            std::unique_ptr<Route::Message>(raw.route->response_type->New()),
                                            Reply<const Route::Message*>(std::move(encode))));
}

void Api::serve(const Routes::PageHandler& handler, PageRequest request, Reply<Page> reply) {
  // A connection asks for one page at a time, so the limit on connections bounds these.
  workers_.post([this, &handler, request = std::move(request), reply = std::move(reply)]() mutable {
    Page page = handler(request);
    gate_->count_answer(request.caller, page.body.size());
    reply(std::move(page));
  });
}

Result<Api::OpenStream> Api::open_stream(RawRequest request) {
  auto lease = gate_->hold(Gate::Holding::stream, request.caller, request.body.size());
  CROSSCHECK_TRY(lease);
  return std::make_shared<Stream>(std::move(request), std::move(*lease));
}

void Api::pull(OpenStream stream, Reply<std::optional<Bytes>> reply) {
  streamer_->post(
      [this, stream = std::move(stream), reply = std::move(reply)]() mutable { advance(stream, std::move(reply)); });
}

void Api::advance(const OpenStream& stream, Reply<std::optional<Bytes>> reply) {
  const std::unique_ptr<Route::Message> message(stream->request.route->response_type->New());
  const auto step = stream->step(*message);
  if (!step) return reply(std::unexpected(step.error()));
  switch (*step) {
    case StreamStep::send:
      return reply(encode_response(*message, stream->request.encoding));
    case StreamStep::look_further:
      return pull(stream, std::move(reply));
    case StreamStep::await_block:
      awaiting_block_.emplace(stream, std::move(reply));
      return;
    case StreamStep::end:
      return reply(std::optional<Bytes>());
  }
}

void Api::cancel(OpenStream stream) {
  streamer_->post([this, stream = std::move(stream)] {
    stream->is_cancelled = true;
    awaiting_block_.erase(stream);
  });
}

std::function<void()> Api::stream_waker() {
  return [this, streamer = streamer_] {
    streamer->post([this] {
      for (auto& [stream, reply] : std::exchange(awaiting_block_, {})) advance(stream, std::move(reply));
    });
  };
}

void Api::stop() {
  workers_.stop();
  streamer_->stop();
  awaiting_block_.clear();
}

}  // namespace crosscheck::node
