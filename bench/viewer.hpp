// Runs `skein view`, and asks it what its page would in a window 2,000 pixels wide.
#pragma once

#include <fmt/core.h>
#include <httplib.h>
#include <simdjson.h>

#include "tracers.hpp"

namespace skein::bench {

double millis_of(auto&& work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

class Viewer {
 public:
  Viewer(const std::string& trace, const std::string& cache)
      : server_({"env", "SKEIN_CACHE_HOME=" + cache, skein_path(), "view", trace, "--no-open"}),
        address_(server_.first_line()),
        client_(address_.substr(0, path_start())) {
    client_.set_keep_alive(true);
    client_.set_read_timeout(std::chrono::minutes(5));
  }

  std::string get(const std::string& question) {
    const httplib::Result reply = client_.Get(address_.substr(path_start()) + question);
    if (!reply || reply->status != 200 || reply->body.starts_with(R"({"error")"))
      throw std::runtime_error("the viewer did not answer " + question);
    return reply->body;
  }

  // Valid until the next.
  simdjson::dom::element ask(const std::string& question) {
    return parser_.parse(get(question)).value();
  }

  simdjson::dom::element picture(int64_t from, int64_t to) {
    return ask(fmt::format("picture?from={}&to={}&cells=1000", from, to));
  }

  // The parameters that name the event with which that question is answered.
  std::string place_of(const std::string& question) {
    const simdjson::dom::element event = ask(question);
    return fmt::format("lane={}&ordinal={}", int64_t{event["lane"]}, int64_t{event["ordinal"]});
  }

  Usage stop() { return server_.stop(); }

 private:
  [[nodiscard]] size_t path_start() const { return address_.find('/', sizeof "http://"); }

  Running server_;
  std::string address_;
  httplib::Client client_;
  simdjson::dom::parser parser_;
};

}  // namespace skein::bench
