#include "collector/receiver/routes.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"

namespace skein::receiver {
namespace {

constexpr const char* base_variable = "OTEL_EXPORTER_OTLP_ENDPOINT";
constexpr const char* traces_variable = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT";
constexpr const char* tgi_variable = "OTLP_ENDPOINT";
constexpr std::string_view placeholder = "{otlp}";
// vLLM's and SGLang's, which vLLM also takes with underscores, and Text Generation Inference's.
constexpr std::array<std::string_view, 3> endpoint_flags = {
    "--otlp-traces-endpoint", "--otlp_traces_endpoint", "--otlp-endpoint"};

// By the specification, an empty variable is one that is not set.
std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

// The scheme, which may be empty, and all after it.
std::pair<std::string_view, std::string_view> split_scheme(std::string_view endpoint) {
  constexpr std::string_view resolver = "dns:///";
  if (endpoint.starts_with(resolver)) return {{}, endpoint.substr(resolver.size())};
  const size_t end = endpoint.find("://");
  if (end == std::string_view::npos) return {{}, endpoint};
  return {endpoint.substr(0, end), endpoint.substr(end + 3)};
}

class Redirector {
 public:
  Redirector(bool passes_on, const OpenPort& open_port)
      : passes_on_(passes_on), open_port_(open_port) {}

  // The address has no path, since gRPC's exporters refuse one.
  std::string address_for(const Route& route, std::string_view origin) {
    if (!passes_on_) return own_address();
    const std::string_view scheme = split_scheme(route.endpoint).first;
    const bool is_known = scheme.empty() || scheme.starts_with("http") || scheme == "grpc";
    if (!is_known || route.endpoint.starts_with("unix:")) {
      throw Error(fmt::format("Skein cannot pass spans on to the address in {}", origin),
                  "give it one with http:// or https://, or use --otlp-only");
    }
    return fmt::format("http://127.0.0.1:{}", open_port_(route));
  }

  void redirect_variable(const char* name, bool is_base, bool is_insecure) {
    const Route route = {variable(name), is_base, is_insecure};
    result.variables.push_back(fmt::format("{}={}", name, address_for(route, name)));
  }

  void redirect_arguments() {
    std::vector<std::string>& words = result.command;
    for (size_t i = 1; i < words.size(); ++i) {
      std::string& word = words[i];
      if (const size_t place = word.find(placeholder); place != std::string::npos) {
        word.replace(place, placeholder.size(), own_address());
        continue;
      }
      for (const std::string_view flag : endpoint_flags) {
        const size_t value = words[i - 1] == flag ? 0 : flag.size() + 1;
        if (value >= word.size() || (value != 0 && !word.starts_with(std::string(flag) + "=")))
          continue;
        word.replace(value, word.size(), address_for({word.substr(value), true, true}, flag));
      }
    }
  }

  // Exporters would send even what is meant for loopback to a proxy.
  void bypass_proxy() {
    constexpr std::array proxies = {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY",
                                    "all_proxy",  "ALL_PROXY",  "grpc_proxy"};
    if (std::ranges::all_of(proxies, [](const char* name) { return variable(name).empty(); }))
      return;
    for (const auto& [name, twin] : {std::pair("no_proxy", "NO_PROXY"), {"NO_PROXY", "no_proxy"}}) {
      const std::string hosts = variable(variable(name).empty() ? twin : name);
      if (hosts == "*") continue;
      result.variables.push_back(
          fmt::format("{}={}{}127.0.0.1", name, hosts, hosts.empty() ? "" : ","));
    }
  }

  Redirection result;

 private:
  std::string own_address() {
    if (own_port_ == 0) own_port_ = open_port_(std::nullopt);
    return fmt::format("http://127.0.0.1:{}", own_port_);
  }

  bool passes_on_;
  const OpenPort& open_port_;
  int own_port_ = 0;  // which passes nothing on
};

}  // namespace

std::string Route::url_for(std::string_view path, bool is_grpc) const {
  if (endpoint.empty() && path == "/") path = "/v1/traces";
  if (endpoint.empty()) return fmt::format("http://localhost:{}{}", is_grpc ? 4317 : 4318, path);
  const auto [scheme, rest] = split_scheme(endpoint);
  if (is_grpc) {
    const bool is_secure = scheme == "https" || (scheme != "http" && !is_insecure);
    return fmt::format("{}://{}{}", is_secure ? "https" : "http", rest.substr(0, rest.find('/')),
                       path);
  }
  if (!is_base || path == "/") return endpoint;
  return endpoint + std::string(path.substr(endpoint.ends_with('/') ? 1 : 0));
}

Redirection redirect(std::vector<std::string> command, bool passes_on, const OpenPort& open_port) {
  Redirector redirector(passes_on, open_port);
  redirector.result.command = std::move(command);
  const bool is_insecure = strcasecmp(exporter_setting("TRACES", "INSECURE").c_str(), "true") == 0;
  // The variable for traces would outrank a collector that a wrapper script names in the other.
  if (variable(traces_variable).empty()) {
    redirector.redirect_variable(base_variable, true, is_insecure);
  } else {
    redirector.redirect_variable(traces_variable, false, is_insecure);
  }
  if (!variable(tgi_variable).empty()) redirector.redirect_variable(tgi_variable, false, true);
  redirector.redirect_arguments();
  redirector.bypass_proxy();
  return std::move(redirector.result);
}

std::string exporter_setting(std::string_view signal, std::string_view name) {
  const std::string own = variable(fmt::format("OTEL_EXPORTER_OTLP_{}_{}", signal, name));
  return own.empty() ? variable(fmt::format("OTEL_EXPORTER_OTLP_{}", name)) : own;
}

}  // namespace skein::receiver
