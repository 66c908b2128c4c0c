// Where a program would have sent its spans, by the OpenTelemetry specification or by a flag.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace skein::receiver {

// The program's own collector. Its address may hold a password, so no message shows it.
struct Route {
  // As the program was given it. Empty for the SDKs' default, where there may well be none.
  std::string endpoint;
  bool is_base = false;      // a path that the exporter adds is added to it too
  bool is_insecure = false;  // gRPC goes without TLS if the endpoint names neither http nor https

  // For a call to the receiver at `path`.
  [[nodiscard]] std::string url_for(std::string_view path, bool is_grpc) const;
};

struct Redirection {
  std::vector<std::string> command;
  std::vector<std::string> variables;  // "NAME=value"
};

// Opens a port whose calls are to be passed on along the route, if there is one.
using OpenPort = std::function<int(std::optional<Route> route)>;

// Points the program at ports of ours, given this process's environment. Throws an Error if it has
// a collector that could not be served.
Redirection redirect(std::vector<std::string> command, bool passes_on, const OpenPort& open_port);

// The exporter's setting for a signal such as "TRACES", or else for all signals. Empty if unset.
std::string exporter_setting(std::string_view signal, std::string_view name);

}  // namespace skein::receiver
