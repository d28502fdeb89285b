#include "cli/home_node.h"

#include "core/files.h"

namespace crosscheck::cli {

Result<std::unique_ptr<client::NodeApi>> connect_to_home(const node::Home& home, std::string_view bound_address,
                                                         client::Credentials credentials) {
  const auto config = std::filesystem::exists(home.config_file()) ? node::read_config(home) : node::Config();
  CROSSCHECK_TRY(config);
  const node::ApiConfig& api = config->api;
  auto endpoint = bound_address.empty() ? api.grpc : node::Endpoint::parse(bound_address);
  CROSSCHECK_TRY(endpoint);
  if (endpoint->host == "0.0.0.0" || endpoint->host == "::") endpoint->host = "localhost";
  if (api.tls_certificate.empty()) return client::connect(endpoint->text(), credentials);

  constexpr size_t max_certificate_bytes = size_t{1} << 20U;
  auto certificate = read_file(home.root / api.tls_certificate, max_certificate_bytes);
  CROSSCHECK_TRY(certificate);
  credentials.authorities = std::move(*certificate);
  if (!api.hosts.empty()) credentials.certified_name = api.hosts.front();
  return client::connect("https://" + endpoint->text(), credentials);
}

}  // namespace crosscheck::cli
