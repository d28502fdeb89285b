#include "node/sponsor/sponsor_key.h"

#include "contracts/fees.h"
#include "core/transaction.h"

namespace crosscheck::node {

Result<SecretKey> load_sponsor_key(const Home& home) {
  const std::filesystem::path file = sponsor_key_file(home);
  if (!std::filesystem::exists(file)) CROSSCHECK_TRY(write_secret_file(file, SecretKey::generate().secret()));
  const auto secret = read_secret_file(file);
  CROSSCHECK_TRY(secret);
  if (const auto key = SecretKey::parse(*secret)) return *key;
  return reject(Code::malformed, "{} does not hold a key; restore it, or remove it to get a new one", file.string());
}

v1::Transaction sign_as_sponsor(const SecretKey& key, const v1::Chain& chain, v1::Message message, Height expiry) {
  v1::TransactionBody body;
  *body.add_messages() = std::move(message);
  body.set_expiry_height(expiry.value);
  body.set_fee(contracts::minimum_fee(chain.parameters(), body).units);
  return sign_transaction(std::move(body), key, chain.chain_id());
}

}  // namespace crosscheck::node
