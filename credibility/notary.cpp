#include "credibility/notary.h"

namespace crosscheck::credibility {
namespace {

constexpr size_t most_remembered_signatures = size_t{1} << 18U;

}  // namespace

KeyNotary::KeyNotary(std::string_view chain_id, std::optional<SecretKey> key)
    : chain_(Hasher::tagged("crosscheck/scores").add_sized(chain_id)), key_(std::move(key)) {}

std::optional<Address> KeyNotary::account() const { return key_ ? std::optional(key_->address()) : std::nullopt; }

Signature KeyNotary::sign(const Hash& digest) const { return key_.value().sign(on_chain(digest)); }

bool KeyNotary::verify(ByteView signer, const Hash& digest, ByteView signature) {
  if (signer.size() != Address::size || signature.size() != Signature::size) return false;
  const Hash all = Hasher().add(signer).add(digest).add(signature).finish();
  if (checked_.contains(all)) return true;
  if (!crosscheck::verify(Address::of(signer), on_chain(digest), Signature::of(signature))) return false;
  if (checked_.size() == most_remembered_signatures) checked_.clear();
  checked_.insert(all);
  return true;
}

}  // namespace crosscheck::credibility
