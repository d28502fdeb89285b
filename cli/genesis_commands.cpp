#include <algorithm>

#include "cli/commands.h"
#include "cli/founding_options.h"
#include "cli/offer.h"
#include "contracts/genesis.h"
#include "core/address.h"
#include "core/files.h"
#include "node/genesis_file.h"

namespace crosscheck::cli {
namespace {

std::filesystem::path draft_file(const node::Home& home) { return home.root / "draft.toml"; }
std::filesystem::path offer_file(const node::Home& home) { return home.root / "offer.toml"; }

/// That the draft makes a sound genesis once it has a producer.
Verdict check_draft(v1::Genesis draft) {
  if (!draft.producers().empty()) {
    return reject(Code::malformed, "that genesis has producers already: `crosscheck join` follows its chain");
  }
  Founder().join(draft);
  CROSSCHECK_TRY(contracts::genesis_state(draft));
  return {};
}

struct DraftOptions {
  std::filesystem::path file;
  std::string preset = "testnet";
};

Result<Report> write_draft(const DraftOptions& options) {
  if (std::filesystem::exists(options.file)) {
    return reject(Code::already_done, "{} exists, and nothing was changed: choose another name", options.file.string());
  }
  const auto parameters = node::preset(options.preset);
  CROSSCHECK_TRY(parameters);
  const v1::Genesis draft = empty_genesis(options.preset, *parameters);
  CROSSCHECK_TRY(node::write_genesis_file(options.file, draft));
  return Report{{{"chain_id", draft.chain_id()}, {"draft", options.file.string()}},
                fmt::format("{} describes the chain {}. Edit its parameters and add accounts now, if at all.\n"
                            "Then send it to every producer, for `crosscheck genesis offer`.",
                            options.file.string(), draft.chain_id())};
}

struct OfferOptions : FoundingOptions {
  std::string address;
};

Result<Report> make_offer(const OfferOptions& options) {
  const node::Home& home = options.home;
  CROSSCHECK_TRY(check_home_unused(home));
  const auto draft = node::read_genesis_file(options.genesis_file);
  CROSSCHECK_TRY(draft);
  CROSSCHECK_TRY(check_draft(*draft));
  const auto address = node::Endpoint::parse(options.address);
  if (!address) return reject(Code::malformed, "--address: {}", address.error().detail);
  if (address->port == 0 || address->host == "0.0.0.0" || address->host == "::") {
    return reject(Code::malformed, "--address must be where the other producers can reach this machine");
  }
  node::Config defaults = node::Config::defaults(true);
  defaults.peers.listen.port = address->port;
  auto config = options.applied_to(defaults);
  CROSSCHECK_TRY(config);
  if (config->peers.listen.port != address->port) config->peers.public_port = address->port;

  const auto made = options.make_founder(draft->chain_id());
  CROSSCHECK_TRY(made);
  const Founder& founder = made->founder;
  const Offer offer{Offer::digest_of(*draft), founder.keys(draft->chain_id()), {founder.node_key.node_id(), *address}};
  CROSSCHECK_TRY(founder.write_keys(home));
  CROSSCHECK_TRY(node::write_config(home, *config));
  CROSSCHECK_TRY(node::write_genesis_file(draft_file(home), *draft));
  CROSSCHECK_TRY(replace_file(offer_file(home), offer.signed_by(founder.signing_key)));

  Report report{{{"chain_id", draft->chain_id()}, {"offer", offer_file(home).string()}, {"peer", offer.peer.text()}}};
  report.text = fmt::format(
      "This node will be a producer of {}. {}\nSend {} to the other producers. It holds no secret.\n"
      "Once you have theirs, run: crosscheck genesis finish --home {} OFFER...",
      draft->chain_id(), made->disclose(report.json), offer_file(home).string(), home.root.string());
  return report;
}

struct FinishOptions : HomeOptions {
  std::vector<std::string> files;
};

/// The home's own and those named, each once, in an order that every producer arrives at.
Result<std::vector<Offer>> gather_offers(const FinishOptions& options, const Hash& draft) {
  std::vector<std::string> files = options.files;
  files.insert(files.begin(), offer_file(options.home));
  std::vector<Offer> offers;
  for (const std::string& file : files) {
    const auto offer = Offer::read(file);
    CROSSCHECK_TRY(offer);
    if (offer->draft != draft) {
      return reject(Code::malformed, "{} answers another draft than {}: every producer must start from the same one",
                    file, draft_file(options.home).string());
    }
    if (std::ranges::count(offers, *offer) > 0) continue;
    for (const Offer& other : offers) {
      if (other.peer.node_id == offer->peer.node_id || other.peer.endpoint == offer->peer.endpoint) {
        return reject(Code::malformed, "{} names the same node or address as another offer, {}: leave the old one out",
                      file, other.peer.text());
      }
    }
    offers.push_back(*offer);
  }
  std::ranges::sort(offers, {}, [](const Offer& offer) { return offer.keys.signing; });
  return offers;
}

Result<Report> finish_genesis(const FinishOptions& options) {
  const node::Home& home = options.home;
  if (!std::filesystem::exists(offer_file(home))) {
    return reject(Code::not_found, "{} has made no offer: run `crosscheck genesis offer` first", home.root.string());
  }
  // The record is empty until the key first signs.
  const auto record = home.signing_record_file();
  if (exists(home.data_folder()) || (exists(record) && !is_empty(record))) {
    return reject(Code::already_done, "the node in {} has run, so its genesis can no longer change",
                  home.root.string());
  }
  auto genesis = node::read_genesis_file(draft_file(home));
  CROSSCHECK_TRY(genesis);
  const auto offers = gather_offers(options, Offer::digest_of(*genesis));
  CROSSCHECK_TRY(offers);
  const auto own = Offer::read(offer_file(home));
  CROSSCHECK_TRY(own);
  auto config = node::read_config(home);
  CROSSCHECK_TRY(config);

  std::vector<std::vector<std::string>> rows{{"Producer", "Peer"}};
  boost::json::array producers;
  for (const Offer& offer : *offers) {
    offer.keys.join(*genesis);
    std::erase_if(config->peers.persistent, [&](const node::NamedPeer& peer) {
      return peer.node_id == offer.peer.node_id || peer.endpoint == offer.peer.endpoint;
    });
    if (offer != *own) config->peers.persistent.push_back(offer.peer);
    rows.push_back({to_text(offer.keys.runner), offer.peer.text()});
    producers.push_back(boost::json::object{{"account", rows.back()[0]}, {"peer", rows.back()[1]}});
  }
  CROSSCHECK_TRY(contracts::genesis_state(*genesis));
  CROSSCHECK_TRY(node::write_config(home, *config));
  CROSSCHECK_TRY(node::write_genesis(home, *genesis));

  const auto written = read_file(home.genesis_file(), node::max_genesis_bytes);
  CROSSCHECK_TRY(written);
  const std::string fingerprint = sha256(*written).hex();
  return Report{{{"chain_id", genesis->chain_id()},
                 {"genesis", home.genesis_file().string()},
                 {"fingerprint", fingerprint},
                 {"producers", producers}},
                fmt::format("{}\nThe genesis has {}, and the SHA-256 {}.\n"
                            "Check with each of them that theirs is the same, then run: crosscheck node --home {}",
                            table(rows), counted(offers->size(), "producer"), fingerprint, home.root.string())};
}

}  // namespace

void add_genesis_commands(Command program) {
  auto genesis = program.add({"genesis", "Found a chain with producers on other machines",
                              "crosscheck genesis draft draft.toml --preset testnet"});

  auto draft = genesis.add({"draft", "One producer: write the new chain's id and parameters",
                            "crosscheck genesis draft draft.toml --preset testnet"});
  auto& drafting = draft.keep<DraftOptions>();
  draft.option("file", drafting.file, "The file to write").value_name("FILE").required();
  draft.option("--preset", drafting.preset, "The chain's parameters").one_of({"devnet", "testnet", "mainnet"});
  draft.run([&drafting] { return write_draft(drafting); });

  auto offer = genesis.add({"offer", "Each producer: make a home with its keys, and a public offer for the others",
                            "crosscheck genesis offer draft.toml --address node1.example.org:7600"});
  auto& offering = with_options<OfferOptions>(offer);
  offer.option("draft", offering.genesis_file, "The draft, the same for all").value_name("FILE").required();
  offer.option("--address", offering.address, "Where the other producers reach this node")
      .value_name("HOST:PORT")
      .required();
  offer.run([&offering] { return make_offer(offering); });

  auto finish = genesis.add({"finish", "Each producer: make the genesis from all the offers, and name them as peers",
                             "crosscheck genesis finish offers/*.toml"});
  auto& finishing = with_options<FinishOptions>(finish);
  finish.option("offers", finishing.files, "The producers' offers, in any order").value_name("FILE").required();
  finish.run([&finishing] { return finish_genesis(finishing); });
}

}  // namespace crosscheck::cli
