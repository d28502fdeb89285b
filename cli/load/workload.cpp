#include "cli/load/workload.h"

#include <ctime>
#include <numeric>
#include <random>

#include "client/drafts.h"
#include "contracts/fees.h"
#include "core/item.h"

namespace crosscheck::cli {
namespace {

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

SignatureRates time_signatures() {
  constexpr size_t count = 500;
  const SecretKey key = SecretKey::generate();
  const auto digest = [](size_t index) { return Hasher().add_integer(index).finish(); };
  std::vector<Signature> signatures(count);
  const double began = thread_seconds();
  for (size_t index = 0; index < count; ++index) signatures[index] = key.sign(digest(index));
  const double signed_all = thread_seconds();
  for (size_t index = 0; index < count; ++index) {
    invariant(verify(key.address(), digest(index), signatures[index]), "a fresh signature verifies");
  }
  return {count / (signed_all - began), count / (thread_seconds() - signed_all)};
}

}  // namespace

Workload::Workload(uint32_t votes_per_ballot) : votes_per_ballot_(votes_per_ballot) {
  const Bytes run = random_bytes(8);
  std::mt19937_64 random(load<uint64_t>(run));
  std::vector<ItemId> items;
  while (votes_.size() < relations) {
    documents_.push_back(encode_document({fmt::format("Load test {}, item {}", to_hex(run), items.size())}).value());
    const ItemId item = item_id(documents_.back());
    for (const ItemId& other : items) votes_.push_back(client::vote_on(other, item, 0));
    items.push_back(item);
  }
  std::ranges::shuffle(votes_, random);
  votes_.resize(relations);
  for (uint32_t account = 0; account < accounts; ++account) {
    keys_.push_back(SecretKey::generate());
    starts_.push_back(random() % relations);
  }
}

std::vector<Address> Workload::addresses() const {
  std::vector<Address> addresses;
  std::ranges::transform(keys_, std::back_inserter(addresses), &SecretKey::address);
  return addresses;
}

Amount Workload::cost_per_account(const v1::Parameters& parameters, uint64_t ballots) const {
  v1::TransactionBody body;
  *body.add_messages() = ballot(0);
  const Amount columns = Amount{parameters.base_fee()} * votes_per_ballot_;
  return (contracts::minimum_fee(parameters, body) + columns) * (ballots / accounts + 1);
}

v1::Message Workload::ballot(uint64_t number) const {
  // It shares no factor with the number of relations, so a walk meets each once. It keeps a ballot's votes apart.
  constexpr uint64_t stride = 61'803;
  static_assert(std::gcd(stride, relations) == 1);
  const uint64_t first_step = number / accounts * votes_per_ballot_;
  v1::Message message;
  for (uint64_t step = first_step; step < first_step + votes_per_ballot_; ++step) {
    v1::Vote& vote = *message.mutable_ballot()->add_votes();
    vote = votes_[(starts_[number % accounts] + step * stride) % relations];
    vote.set_value(static_cast<int>((number % accounts + step) % 3) - 1);
  }
  return message;
}

v1::Transaction Workload::sign_ballot(uint64_t number, const client::Terms& terms) const {
  std::vector<v1::Message> messages;
  messages.push_back(ballot(number));
  return terms.sign(keys_[number % accounts], std::move(messages));
}

SignatureRates SignatureRates::measure() {
  SignatureRates best;
  for (int trial = 0; trial < 10; ++trial) {
    const SignatureRates rates = time_signatures();
    best = {std::max(best.sign, rates.sign), std::max(best.verify, rates.verify)};
  }
  return best;
}

}  // namespace crosscheck::cli
