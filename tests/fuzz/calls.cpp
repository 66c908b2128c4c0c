// The receiver of spans. An input is all that a connection sends, in either version of HTTP.
#include <fmt/core.h>

#include <array>
#include <thread>

#include "collector/receiver/span_intake.hpp"
#include "formats/otlp/span.hpp"
#include "fuzz/targets.hpp"

namespace skein::fuzz {
namespace {

bool serve_calls(std::string_view input) {
  using namespace receiver;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return false;
  const File client(ends[0], "a socket");
  const File server(ends[1], "a socket");
  // An input fits into the socket's buffer, and the replies are read only to be dropped.
  send(ends[0], input.data(), input.size(), MSG_DONTWAIT);
  shutdown(ends[0], SHUT_WR);
  const std::jthread reader([&] {
    std::string buffer(4096, '\0');
    while (!receive_some(ends[0], buffer).empty()) continue;
  });
  bool was_taken = false;
  SpanIntake intake;
  intake.open({0, 0, [](std::string_view /*block*/) {}});
  const Handler handle = [&](const Call& call) {
    const std::optional<Verdict> refusal = screen(call);
    const Verdict verdict = refusal ? *refusal : intake.take(call, 1);
    was_taken |= verdict == Verdict::taken;
    return reply_with(verdict, call);
  };
  (input.starts_with("PRI ") ? serve_http2 : serve_http1)(ends[1], handle);
  shutdown(ends[1], SHUT_RDWR);
  return was_taken;
}

std::vector<std::string> call_seeds() {
  using namespace std::string_literals;
  const auto now = static_cast<uint64_t>(
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
  const std::array<Arg, 2> attributes = {{{"gen_ai.prompt", "text"}, {"url", "a://b:c@d"}}};
  const otlp::Span span = {
      1, 2, 3, 0, "work", otlp::SpanKind::server, now, now, attributes, {{now, "e"}}, {{1, 2, 4}}};
  const auto body = [&](const otlp::Encoding& encoding) {
    std::string spans;
    encoding.append_span(spans, span);
    return fmt::format("{}{}{}", encoding.opening, encoding.group({}, spans), encoding.closing);
  };
  const std::string message = body(otlp::protobuf_encoding);
  const std::string json = body(otlp::json_encoding);
  const std::string head = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/";
  const auto frame = [](char type, char flags, char stream, const std::string& payload) {
    return std::string{0, 0, static_cast<char>(payload.size()), type, flags, 0, 0, 0, stream} +
           payload;
  };
  return {
      fmt::format("{}x-protobuf\r\nContent-Length: {}\r\n\r\n{}", head, message.size(), message),
      fmt::format("{}json\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n", head,
                  json.size(), json),
      "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, "") +
          frame(1, 4, 1, "\x83\x86\x84\x01\x09localhost\x0f\x10\x16"s + "application/x-protobuf") +
          frame(0, 1, 1, message)};
}

}  // namespace

const Target calls_target = {"calls", serve_calls, call_seeds};

}  // namespace skein::fuzz
