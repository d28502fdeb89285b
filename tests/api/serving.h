#pragma once

#include <gmock/gmock.h>
#include <grpcpp/support/status_code_enum.h>

#include <future>

#include "client/grpc_node.h"
#include "node/api/api_server.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// A connection to a port on this machine.
class PlainConnection {
 public:
  PlainConnection(uint16_t port, const std::string& first_bytes);
  PlainConnection(const PlainConnection&) = delete;
  PlainConnection& operator=(const PlainConnection&) = delete;
  ~PlainConnection();

  /// Without `last`, until the other side hangs up.
  std::string read_through(std::string_view last = "") const;

 private:
  int descriptor_;
};

/// Both ports over a real store.
class Serving : public ::testing::Test {
 protected:
  static constexpr uint32_t long_wait_ms = 60'000;

  struct NoPeers final : p2p::Network {
    void send(p2p::PeerId /*peer*/, p2p::Channel /*channel*/, p2p::SharedBytes /*message*/) override {}
    void disconnect(p2p::PeerId /*peer*/, std::string /*reason*/) override {}
  };

  Serving() { restart({}); }

  Result<std::unique_ptr<ApiServer>> start(const ApiConfig& config, Routes routes = {});
  /// On any free ports.
  void restart(ApiConfig config, Routes routes = {});

  template <class Request>
  auto call(const Request& request) {
    return node_->call(request);
  }

  static v1::SubmitRequest submission(const std::vector<v1::Transaction>& transactions, uint32_t wait_ms = 0,
                                      const std::vector<Bytes>& documents = {});
  std::future<Result<v1::SubmitResponse>> submit_aside(const v1::SubmitRequest& request);

  /// One message each way, as bytes.
  std::expected<Bytes, grpc::StatusCode> raw_call(const std::string& method, const Bytes& request);
  /// Sends the bytes to the HTTP port, and reads until it hangs up.
  std::string http_exchange(const std::string& bytes);
  static std::string http_post(std::string_view method, std::string_view body, std::string_view connection = "close",
                               std::string_view type = "application/json; charset=utf-8");

  const Endpoint any_port_{"127.0.0.1", 0};
  testing::ScratchFolder folder_;
  Home home_{folder_.path()};
  StoredChain chain_;
  NoPeers network_;
  Exchange exchange_{chain_.store(), network_, chain_};
  std::unique_ptr<ApiServer> server_;
  std::unique_ptr<client::NodeApi> node_;
};

}  // namespace crosscheck::node
