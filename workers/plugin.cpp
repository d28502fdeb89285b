#include "workers/plugin.h"

#include "client/grpc_call.h"
#include "crosscheck/v1/solver.pb.h"

namespace crosscheck::workers {
namespace {

v1::SolveRequest request_for(const scoring::Matrix& matrix, uint32_t max_rank) {
  v1::SolveRequest request;
  request.set_models(scoring::model_count(matrix.rule));
  request.set_max_rank(max_rank);
  request.set_column_count(matrix.columns);
  request.set_regulariser(static_cast<double>(matrix.lambda) / (1U << scoring::factor_bits));
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    request.add_weights(static_cast<double>(matrix.weight(row)) / Amount::units_per_token);
  }
  request.mutable_row_starts()->Add(matrix.row_starts.begin(), matrix.row_starts.end());
  request.mutable_folds()->Add(matrix.folds.begin(), matrix.folds.end());
  for (const scoring::Cell cell : matrix.cells) {
    request.add_columns(cell.column());
    request.add_values(cell.value());
  }
  return request;
}

class Plugin final : public solver::Algorithm {
 public:
  explicit Plugin(std::string address) : address_(std::move(address)) {}

  Result<solver::Solution> solve(const scoring::Matrix& matrix, const solver::Options& options) override {
    using std::chrono::milliseconds;
    const auto time_limit = std::clamp<milliseconds>(
        std::chrono::duration_cast<milliseconds>(options.deadline - std::chrono::steady_clock::now()), milliseconds(1),
        std::chrono::days(30));
    v1::SolveRequest request = request_for(matrix, options.rank);
    request.set_time_limit_ms(time_limit.count());

    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    grpc::ClientContext context;
    // A program that stops at its limit needs a little longer to answer.
    context.set_deadline(std::chrono::system_clock::now() + time_limit * 5 / 4);
    const std::stop_callback cancel(options.stop, [&] { context.TryCancel(); });
    v1::SolveResponse response;
    const auto channel = grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
    const grpc::Status status =
        client::grpc_call(*channel, v1::MethodOf<v1::SolveRequest>::path, context, request, response);
    if (!status.ok()) {
      return reject(Code::unavailable, "the solver program at {} gave no solution: {:?}", address_,
                    status.error_message());
    }
    return solver::Solution{.models = request.models(),
                            .rank = response.rank(),
                            .u = {response.u().begin(), response.u().end()},
                            .v = {response.v().begin(), response.v().end()}};
  }

 private:
  std::string address_;
};

}  // namespace

std::shared_ptr<solver::Algorithm> plugin_algorithm(const std::string& address) {
  return std::make_shared<Plugin>(address);
}

}  // namespace crosscheck::workers
