#include "credibility/host.h"
#include "credibility/roll.h"
#include "tests/fuzz/target.h"

namespace crosscheck::fuzz {
namespace {

constexpr credibility::Schedule fuzzed_schedule{2};

/// Takes every signature of the right length, so that a mutation gets past them.
class CredulousNotary final : public credibility::Notary {
 public:
  explicit CredulousNotary(unsigned char number) : account_{{number}} {}

  std::optional<Address> account() const override { return account_; }
  Signature sign(const Hash& /*digest*/) const override { return {}; }
  bool verify(ByteView signer, const Hash& /*digest*/, ByteView signature) override {
    return signer.size() == Address::size && signature.size() == Signature::size;
  }

 private:
  Address account_;
};

/// The only host of a network, whose trees grow a level if there are enough annotators. It hears `intruder` in each
/// slot of the first three passes, and gives the letters that it wrote to itself.
std::vector<Bytes> run_lone_host(const v1::ScoreBatch& intruder, unsigned char annotators) {
  CredulousNotary notary(0);
  const credibility::Contact self{};
  credibility::Host host(notary, fuzzed_schedule, Hash{});
  for (unsigned char number = 1; number <= annotators; ++number) {
    const credibility::Scores scores{{ItemId{{1}}, 10'000 * number}, {ItemId{{2, number}}, 500'000}};
    host.lists().restore(credibility::sign_list(scores, 1, CredulousNotary(number)));
  }
  host.begin(std::make_shared<const credibility::Epoch>(0, credibility::Directory({{Address{}, self}}, Hash{}),
                                                        [](const Address&) { return credibility::million; }));
  host.look_ups().find_list(Address{{1}}, {}, [](const auto& /*list*/) {});
  std::vector<Bytes> written;
  for (uint32_t step = 0; step < fuzzed_schedule.first_pass_step() + 3 * fuzzed_schedule.pass_steps(); ++step) {
    host.advance(step);
    host.take_lies();
    for (credibility::Letter& letter : host.take_letters()) {
      const v1::ScoreBatch batch = parsed<v1::ScoreBatch>(letter.batch).value();
      for (const v1::ScoreDelivery& delivery : batch.deliveries()) {
        invariant(credibility::open_report(delivery.report(), notary).finding != credibility::Finding::lie,
                  "nothing that a host hears makes it sign a lie");
      }
      if (step % 2 == 0) host.hear(self, intruder);
      host.hear(self, batch);
      written.push_back(std::move(letter.batch));
    }
  }
  return written;
}

bool fuzz_score_letter(ByteView bytes) {
  const auto batch = parsed<v1::ScoreBatch>(bytes);
  if (batch) run_lone_host(*batch, 2);
  return batch.has_value();
}

bool fuzz_score_list(ByteView bytes) {
  CredulousNotary notary(1);
  const auto list = parsed<v1::ScoreList>(bytes);
  if (!list || !credibility::check_list(*list, notary)) return false;
  invariant(credibility::sign_list(credibility::scores_of(*list), 1, notary).head().root() == list->head().root(),
            "a list's root commits to its scores");
  return true;
}

bool fuzz_score_news(ByteView bytes) {
  CredulousNotary notary(0);
  credibility::Roll roll(notary);
  roll.begin(0, [](const Address&) { return true; });
  const v1::ScoreBatch batch = parsed<v1::ScoreBatch>(bytes).value_or(v1::ScoreBatch());
  for (const v1::ScorePresence& presence : batch.presences()) roll.hear(presence);
  for (const v1::ScoreDisclosure& lie : batch.lies()) roll.hear(lie);
  return !roll.hosts().empty();
}

}  // namespace

Target scores_target() {
  const std::vector<Bytes> letters = run_lone_host({}, credibility::leaf_scores + 1);
  const CredulousNotary notary(1);
  v1::ScoreBatch news;
  *news.add_presences() = credibility::offer_to_host(0, {}, notary);
  for (const Bytes& letter : letters) {
    const v1::ScoreBatch batch = parsed<v1::ScoreBatch>(letter).value();
    news.mutable_lies()->MergeFrom(batch.disclosures());
    if (!batch.outcomes().empty() && news.lies_size() < 3)
      *news.add_lies()->mutable_report() = batch.outcomes(0).root();
  }
  const v1::ScoreList list = credibility::sign_list({{ItemId{{1}}, 1}, {ItemId{{2}}, 2}}, 1, notary);
  std::vector<Bytes> seeds = run_lone_host({}, 2);
  for (const Bytes& letter : letters) {
    v1::ScoreBatch batch = parsed<v1::ScoreBatch>(letter).value();
    if (batch.deliveries().empty() || !batch.deliveries(0).has_report()) continue;
    batch.mutable_deliveries()->DeleteSubrange(1, batch.deliveries_size() - 1);
    seeds.push_back(batch.SerializeAsString());
  }
  return {{"letter", seeds, fuzz_score_letter},
          {"list", {list.SerializeAsString()}, fuzz_score_list},
          {"news", {news.SerializeAsString()}, fuzz_score_news}};
}

}  // namespace crosscheck::fuzz
