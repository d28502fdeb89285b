#include "p2p/transport/identity.h"

#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <memory>

namespace crosscheck::p2p {
namespace {

using OwnedKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using OwnedCertificate = std::unique_ptr<X509, decltype(&X509_free)>;

OwnedKey private_key_of(const NodeSecret& secret) {
  OwnedKey key(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, secret.bytes.data(), secret.bytes.size()),
               EVP_PKEY_free);
  invariant(key != nullptr, "OpenSSL has Ed25519");
  return key;
}

std::optional<NodeId> id_of_key(const EVP_PKEY* key) {
  NodeId id;
  size_t length = id.bytes.size();
  if (key == nullptr || EVP_PKEY_get_id(key) != EVP_PKEY_ED25519 ||
      EVP_PKEY_get_raw_public_key(key, id.bytes.data(), &length) != 1) {
    return std::nullopt;
  }
  return id;
}

OwnedCertificate self_signed_certificate(EVP_PKEY* key) {
  OwnedCertificate owned(X509_new(), X509_free);
  X509* certificate = owned.get();
  const bool made = certificate != nullptr && ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
                    ASN1_TIME_set_string(X509_getm_notBefore(certificate), "700101000000Z") == 1 &&
                    ASN1_TIME_set_string(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
                    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                               unsigned_data("crosscheck"), -1, -1, 0) == 1 &&
                    X509_set_issuer_name(certificate, X509_get_subject_name(certificate)) == 1 &&
                    X509_set_pubkey(certificate, key) == 1 && X509_sign(certificate, key, nullptr) > 0;
  invariant(made, "OpenSSL signs a certificate");
  return owned;
}

}  // namespace

NodeId node_id_of(const NodeSecret& secret) { return id_of_key(private_key_of(secret).get()).value_or(NodeId{}); }

void configure_tls(SSL_CTX* context, const NodeSecret& secret) {
  constexpr long max_certificate_bytes = 4096;
  const OwnedKey key = private_key_of(secret);
  const OwnedCertificate certificate = self_signed_certificate(key.get());
  const bool configured = SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1 &&
                          SSL_CTX_set1_sigalgs_list(context, "ed25519") == 1 &&
                          SSL_CTX_use_certificate(context, certificate.get()) == 1 &&
                          SSL_CTX_use_PrivateKey(context, key.get()) == 1 && SSL_CTX_set_num_tickets(context, 0) == 1;
  invariant(configured, "OpenSSL has TLS 1.3");
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_max_cert_list(context, max_certificate_bytes);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_cert_verify_callback(context, [](X509_STORE_CTX*, void*) { return 1; }, nullptr);
}

std::optional<NodeId> peer_node_id(const SSL* connection) {
  const X509* certificate = SSL_get0_peer_certificate(connection);
  return certificate == nullptr ? std::nullopt : id_of_key(X509_get0_pubkey(certificate));
}

}  // namespace crosscheck::p2p
