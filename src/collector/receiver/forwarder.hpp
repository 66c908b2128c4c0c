// Passes calls on to the program's own collector as they came, headers and all, by libcurl.
#pragma once

#include <memory>
#include <optional>

#include "collector/receiver/exchange.hpp"

namespace skein::receiver {

// Throws an Error. Only a recording that may need the library pays for loading it.
void load_curl();

// For one thread, after load_curl(). It keeps its connection between calls.
class Forwarder {
 public:
  struct Outcome {
    std::optional<Reply> reply;
    std::string problem;     // if there is no reply; it names no address
    bool is_absent = false;  // nothing listens there
  };

  // A call is abandoned once `is_closing` is set.
  explicit Forwarder(const std::atomic<bool>& is_closing) : is_closing_(is_closing) {}

  // `signal`, such as "TRACES", chooses among the variables that name certificates.
  Outcome forward(const Call& call, const std::string& url, std::string_view signal);

 private:
  const std::atomic<bool>& is_closing_;
  std::unique_ptr<void, void (*)(void*)> handle_{nullptr, nullptr};
};

}  // namespace skein::receiver
