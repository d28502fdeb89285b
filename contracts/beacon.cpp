#include "contracts/beacon.h"

#include "contracts/tables.h"

namespace crosscheck::contracts {
namespace {

Hash beacon_secret(const SecretKey& producer, std::string_view chain_id, uint64_t counter) {
  static const Hasher tag = Hasher::tagged("crosscheck/beacon-secret");
  return Hasher(tag).add(producer.secret()).add_sized(chain_id).add_integer(counter).finish();
}

Hash beacon_commitment(const Hash& secret) {
  static const Hasher tag = Hasher::tagged("crosscheck/beacon-commitment");
  return Hasher(tag).add(secret).finish();
}

}  // namespace

Hash first_beacon_commitment(const SecretKey& producer, std::string_view chain_id) {
  return beacon_commitment(beacon_secret(producer, chain_id, 0));
}

BeaconShare beacon_share(const StateReader& state, const SecretKey& producer) {
  const std::string chain_id = tables::chain.get(state).chain_id();
  const uint64_t counter = tables::beacon_links.get(state, producer.address()).counter();
  return {beacon_secret(producer, chain_id, counter),
          beacon_commitment(beacon_secret(producer, chain_id, counter + 1))};
}

Result<Hash> next_beacon(const StateReader& state, const Address& builder, const BeaconShare& share) {
  if (tables::beacon_links.get(state, builder).commitment() != beacon_commitment(share.secret).view()) {
    return reject(Code::wrong_secret, "the block's beacon secret is not one that its builder committed to");
  }
  static const Hasher tag = Hasher::tagged("crosscheck/beacon");
  return Hasher(tag).add(tables::progress.get(state).beacon()).add(share.secret).finish();
}

void advance_beacon_link(StateDraft& state, const Address& builder, const BeaconShare& share) {
  v1::BeaconLink link = tables::beacon_links.get(state, builder);
  link.set_counter(link.counter() + 1);
  link.set_commitment(share.next_commitment.str());
  tables::beacon_links.put(state, builder, link);
}

}  // namespace crosscheck::contracts
