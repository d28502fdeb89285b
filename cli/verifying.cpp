#include "cli/verifying.h"

#include <google/protobuf/util/json_util.h>

#include <charconv>

#include "cli/home_node.h"
#include "client/light_client.h"
#include "core/files.h"
#include "core/text.h"

namespace crosscheck::cli {
namespace {

constexpr size_t max_trust_file_bytes = 4096;

std::filesystem::path trust_file(const node::Home& home) { return home.root / "trust.json"; }

/// Where a home's trust can come from, best first.
class TrustSources {
 public:
  static Result<TrustSources> of(const node::Home& home) {
    if (!std::filesystem::exists(home.genesis_file())) return TrustSources(home, std::nullopt);
    auto genesis = node::read_genesis(home);
    CROSSCHECK_TRY(genesis);
    return TrustSources(home, std::move(*genesis));
  }

  Result<v1::Trust> given(client::NodeApi& node, std::string_view text) const {
    text = trim(text);
    Height height;
    const auto [colon, fault] = std::from_chars(text.begin(), text.end(), height.value);
    const bool has_height = fault == std::errc() && height.value > 0 && colon != text.end() && *colon == ':';
    const auto hash = Hash::parse(has_height ? from_hex({colon + 1, text.end()}).value_or("") : "");
    if (!hash)
      return reject(Code::malformed, "--trust takes HEIGHT:HASH, as `crosscheck block` shows them, from block 1 on");
    return in_block(node, height, *hash);
  }

  Result<v1::Trust> at_hand(client::NodeApi& node) const {
    auto trust = remembered_or_genesis();
    if (!trust || client::LightClient(node, *trust).check_trust_holds()) return trust;
    return from_own_node().value_or(*trust);
  }

  Verdict remember(v1::Trust trust) const {
    trust.set_genesis(genesis_hash());
    std::string json;
    invariant(google::protobuf::util::MessageToJsonString(trust, &json).ok(), "a trust is written as JSON");
    return replace_file(trust_file(*home_), json + '\n');
  }

 private:
  TrustSources(const node::Home& home, std::optional<v1::Genesis> genesis)
      : home_(&home), genesis_(std::move(genesis)) {}

  Bytes genesis_hash() const { return genesis_ ? sha256(genesis_->SerializeAsString()).str() : ""; }

  Result<v1::Trust> in_block(client::NodeApi& node, Height height, const Hash& hash) const {
    // Until the chain's own parameters are proved, the shorter period of the two public networks stands in.
    const auto parameters = genesis_ ? genesis_->parameters() : node::preset("testnet");
    CROSSCHECK_TRY(parameters);
    auto trust = client::trust_in_block(node, height, hash, client::trusting_period(*parameters));
    if (!trust || !genesis_ || trust->chain_id() == genesis_->chain_id()) return trust;
    return reject(Code::bad_proof, "that block is not on this home's chain, {}: use another --home",
                  genesis_->chain_id());
  }

  Result<v1::Trust> remembered_or_genesis() const {
    if (std::filesystem::exists(trust_file(*home_))) {
      const auto json = read_file(trust_file(*home_), max_trust_file_bytes);
      CROSSCHECK_TRY(json);
      v1::Trust trust;
      if (!google::protobuf::util::JsonStringToMessage(*json, &trust).ok() || trust.period_ms() <= 0) {
        return reject(Code::file_error, "{} is damaged: delete it, or give --trust", trust_file(*home_).string());
      }
      if (trust.genesis() == genesis_hash()) return trust;
    }
    if (genesis_) return client::trust_in_genesis(*genesis_);
    return reject(
        Code::not_allowed,
        "{} has nothing to verify from: put the chain's genesis.toml there, or get a recent block from someone "
        "you trust (`crosscheck block HEIGHT`) and give it as --trust HEIGHT:HASH",
        home_->root.string());
  }

  /// A node that runs in this home has checked every block itself.
  std::optional<v1::Trust> from_own_node() const {
    if (!std::filesystem::exists(home_->store_folder())) return std::nullopt;
    const auto own = connect_to_home(*home_);
    if (!own) return std::nullopt;
    const auto status = (*own)->call(v1::GetStatusRequest());
    if (!status) return std::nullopt;
    v1::GetBlockRequest latest;
    latest.set_height(status->height());
    const auto block = (*own)->call(latest);
    const auto hash = Hash::parse(block ? block->hash() : "");
    if (!hash) return std::nullopt;
    auto trust = in_block(**own, {latest.height()}, *hash);
    if (!trust) return std::nullopt;
    progress("Trusting block {} of this home's own node", latest.height());
    return std::move(*trust);
  }

  const node::Home* home_;
  std::optional<v1::Genesis> genesis_;
};

}  // namespace

void Verifying::declare(Command& command) {
  command.flag("--verify", verify_, "Check the answer against the producers' signatures, so that the node cannot lie");
  command.option("--trust", trusted_block_, "Verify from this recent block; the home remembers it")
      .value_name("HEIGHT:HASH");
  command
      .number("--max-age", max_age_seconds_,
              fmt::format("Verify, and take a state up to this old; by default {}",
                          client::LightClient::usual_max_age.count()),
              1)
      .value_name("SECONDS");
}

template <class Request>
Result<ResponseTo<Request>> Verifying::ask(const node::Home& home, client::NodeApi& node,
                                           const Request& request) const {
  if (!is_on()) return node.call(request);
  const auto sources = TrustSources::of(home);
  CROSSCHECK_TRY(sources);
  const auto trust = trusted_block_.empty() ? sources->at_hand(node) : sources->given(node, trusted_block_);
  CROSSCHECK_TRY(trust);
  client::LightClient light(
      node, *trust, max_age_seconds_ ? std::chrono::seconds(*max_age_seconds_) : client::LightClient::usual_max_age);
  auto answer = light.call(request);
  if (light.trust().height() > trust->height()) CROSSCHECK_TRY(sources->remember(light.trust()));
  return answer;
}

template Result<v1::GetAccountResponse> Verifying::ask(const node::Home&, client::NodeApi&,
                                                       const v1::GetAccountRequest&) const;
template Result<v1::GetRelationResponse> Verifying::ask(const node::Home&, client::NodeApi&,
                                                        const v1::GetRelationRequest&) const;

Result<Report> Verifying::marked(Result<Report> report) const {
  CROSSCHECK_TRY(report);
  report->json["verified"] = is_on();
  if (is_on()) report->text += "Verified against the producers' signatures.\n";
  return report;
}

}  // namespace crosscheck::cli
