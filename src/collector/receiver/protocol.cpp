#include "collector/receiver/protocol.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/bytes.hpp"
#include "base/inflate.hpp"

namespace skein::receiver {
namespace {

struct Answer {
  int http_status;
  int grpc_status;
  std::string_view reason;
};

// Of these statuses, only 503 and 14 make an exporter try again.
const Answer& answer_for(Verdict verdict) {
  static constexpr std::array<Answer, 7> answers = {
      {{200, 0, ""},
       {400, 3, "it is malformed"},
       {413, 8, "it is larger than 32 MiB"},
       {503, 14, "too much came at once"},
       {415, 12, "it is not OTLP as Skein reads it"},
       {403, 7, "it may come from a web page"},
       {503, 14, "the collector behind it cannot be reached"}}};
  return answers[static_cast<size_t>(verdict)];
}

// A page whose own name has been pointed at loopback sends that name. Any other page sends its
// origin, or cannot choose the type of its content.
bool may_be_from_page(const Call& call) {
  const std::string_view host = value_of(call.headers, "host");
  const std::string_view name = host.substr(0, host.find(':'));
  return (name != "127.0.0.1" && name != "localhost") ||
         std::ranges::any_of(call.headers, [](const auto& header) {
           return header.first == "origin" || header.first == "sec-fetch-site";
         });
}

std::string_view media_type_of(const Call& call) {
  const std::string_view type = value_of(call.headers, "content-type");
  return type.substr(0, type.find_first_of("; "));
}

Verdict inflate(std::string_view coding, std::string_view packed, std::string& message) {
  std::unique_ptr<Inflater> inflater;
  if (coding == "deflate") {
    inflater = Inflater::for_zlib();
  } else if (coding == "gzip" || coding == "zstd") {
    inflater = Inflater::for_file(packed);
  } else {
    return Verdict::unsupported;
  }
  if (!inflater) return Verdict::malformed;
  try {
    inflater->add(packed, [&](std::string_view bytes) {
      message += bytes;
      if (message.size() > largest_message) throw Malformed("too large");
    });
  } catch (const Malformed&) {
    return message.size() > largest_message ? Verdict::too_large : Verdict::malformed;
  }
  return inflater->is_whole() ? Verdict::taken : Verdict::malformed;
}

}  // namespace

std::string_view reason_for(Verdict verdict) {
  return answer_for(verdict).reason;
}

std::optional<Verdict> screen(const Call& call) {
  if (may_be_from_page(call)) return Verdict::forbidden;
  const bool has_known_type =
      call.is_grpc() || is_json(call) || media_type_of(call) == "application/x-protobuf";
  if (call.method != "POST" || !has_known_type || signal_of(call).empty())
    return Verdict::unsupported;
  if (call.body.state() == Body::State::too_large) return Verdict::too_large;
  if (call.body.state() == Body::State::crowded_out) return Verdict::busy;
  return std::nullopt;
}

std::string_view signal_of(const Call& call) {
  constexpr std::array<std::array<std::string_view, 3>, 4> signals = {
      {{"TRACES", "/v1/traces", "trace.v1.Trace"},
       {"METRICS", "/v1/metrics", "metrics.v1.Metrics"},
       {"LOGS", "/v1/logs", "logs.v1.Logs"},
       {"PROFILES", "/v1development/profiles", "profiles.v1development.Profiles"}}};
  // An exporter takes the variable for traces as it is, and the address there has no path.
  if (call.path == "/" && !call.is_grpc()) return "TRACES";
  for (const auto& [signal, path, service] : signals) {
    if (call.path == (call.is_grpc()
                          ? fmt::format("/opentelemetry.proto.collector.{}Service/Export", service)
                          : std::string(path)))
      return signal;
  }
  return {};
}

bool is_json(const Call& call) {
  return media_type_of(call) == "application/json";
}

Verdict unpack(const Call& call, std::string& message) {
  std::string_view bytes = call.body.bytes();
  std::string_view coding = value_of(call.headers, "content-encoding");
  if (call.is_grpc()) {
    // A byte tells whether it is compressed, and four its size.
    if (bytes.size() < 5) return Verdict::malformed;
    ByteReader frame(bytes);
    coding = frame.plain<uint8_t>() == 0 ? "" : value_of(call.headers, "grpc-encoding");
    const uint32_t size = __builtin_bswap32(frame.plain<uint32_t>());
    if (size != frame.bytes_left()) return Verdict::malformed;
    bytes = frame.take(size);
  }
  if (!coding.empty() && coding != "identity") return inflate(coding, bytes, message);
  message = bytes;
  return Verdict::taken;
}

Reply reply_with(Verdict verdict, const Call& call) {
  const Answer& answer = answer_for(verdict);
  const bool is_taken = verdict == Verdict::taken;
  const std::string text = fmt::format("Skein refused the message: {}", answer.reason);
  if (call.is_grpc()) {
    Reply reply = {200,
                   {{"content-type", "application/grpc"}, {"grpc-accept-encoding", "gzip,deflate"}},
                   std::string(is_taken ? 5 : 0, '\0'),
                   {{"grpc-status", std::to_string(answer.grpc_status)}}};
    if (!is_taken) reply.trailers.emplace_back("grpc-message", text);
    return reply;
  }
  // An empty ExportTraceServiceResponse, or a google.rpc.Status with a message.
  Reply reply = {answer.http_status};
  if (is_json(call)) {
    reply.body = is_taken ? "{}" : fmt::format(R"({{"message":"{}"}})", text);
  } else if (!is_taken) {
    append_sized(reply.body = "\x12", text);
  }
  reply.headers = {{"content-type", is_json(call) ? "application/json" : "application/x-protobuf"}};
  if (verdict == Verdict::busy) reply.headers.emplace_back("retry-after", "1");
  return reply;
}

bool is_success(const Reply& reply) {
  const std::string_view status = value_of(reply.trailers, "grpc-status");
  return reply.status / 100 == 2 && (status.empty() || status == "0");
}

}  // namespace skein::receiver
