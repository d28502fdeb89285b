#include "node/api/listener.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include <thread>

#include "node/api/gate.h"

namespace crosscheck::node {
namespace {

constexpr std::chrono::milliseconds accept_pause{100};

class TcpListener final : public Listener {
  using Tcp = boost::asio::ip::tcp;

 public:
  /// Throws if it cannot listen.
  explicit TcpListener(const Endpoint& address)
      : acceptor_(io_, Tcp::resolver(io_).resolve(address.host, std::to_string(address.port)).begin()->endpoint()),
        address_{address.host, acceptor_.local_endpoint().port()} {}
  TcpListener(const TcpListener&) = delete;
  TcpListener& operator=(const TcpListener&) = delete;
  ~TcpListener() override { io_.stop(); }

  Endpoint address() const override { return address_; }

  void start(Take take) override {
    take_ = std::move(take);
    accept();
    thread_ = std::jthread([this] { io_.run(); });
  }

 private:
  void accept() {
    acceptor_.async_accept(client_, [this](boost::system::error_code error, Tcp::socket socket) {
      if (error) {
        // The process is probably out of descriptors, and trying again at once would spin.
        pause_.expires_after(accept_pause);
        return pause_.async_wait([this](boost::system::error_code) { accept(); });
      }
      std::ignore = socket.set_option(Tcp::no_delay(true), error);
      std::ignore = socket.non_blocking(true, error);
      if (!error) take_(socket.release(), caller_at(client_.address().to_string()));
      accept();
    });
  }

  boost::asio::io_context io_{1};
  Tcp::acceptor acceptor_;
  Tcp::endpoint client_;
  boost::asio::steady_timer pause_{io_};
  Endpoint address_;
  Take take_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<Listener>> Listener::open(const Endpoint& address, std::string_view setting) {
  try {
    return std::make_unique<TcpListener>(address);
  } catch (const boost::system::system_error& error) {
    return reject(Code::unavailable, "cannot listen on {}: {}; change {} in config.toml", address.text(),
                  error.code().message(), setting);
  }
}

}  // namespace crosscheck::node
