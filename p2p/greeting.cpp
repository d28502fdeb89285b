#include "p2p/greeting.h"

#include "core/block.h"
#include "crosscheck/v1/peer.pb.h"

namespace crosscheck::p2p {

Bytes Greeting::encode() const {
  v1::PeerHello hello;
  hello.set_format_version(peer_format_version);
  hello.set_protocol_version(protocol_version);
  hello.set_chain_id(chain_id);
  hello.set_listen_port(listen_port);
  hello.set_visit(is_visit);
  return hello.SerializeAsString();
}

Result<Greeting> Greeting::decode(ByteView bytes, std::string_view own_chain_id) {
  if (bytes.size() > max_greeting_bytes) return reject(Code::oversized, "its greeting is too long");
  v1::PeerHello hello;
  const bool parsed = hello.ParseFromString(Bytes(bytes));
  if (parsed && hello.format_version() > peer_format_version) {
    return reject(Code::not_allowed, "it speaks peer format {}, and this node only {}: upgrade this node",
                  hello.format_version(), peer_format_version);
  }
  if (!parsed || hello.format_version() == 0 || hello.listen_port() > UINT16_MAX) {
    return reject(Code::malformed, "its greeting is malformed");
  }
  if (hello.chain_id() != own_chain_id) return reject(Code::not_allowed, "it is on the chain {:?}", hello.chain_id());
  if (hello.protocol_version() != protocol_version) {
    return reject(Code::not_allowed, "it speaks protocol version {}, and this node {}", hello.protocol_version(),
                  protocol_version);
  }
  return Greeting{hello.chain_id(), static_cast<uint16_t>(hello.listen_port()), hello.visit()};
}

}  // namespace crosscheck::p2p
