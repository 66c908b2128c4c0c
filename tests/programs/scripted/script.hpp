// `scripted STEP...` does what a test tells it to. A step is a verb and its words, such as
// "zones load 3". A verb that runs steps elsewhere takes them with commas between:
// "fork zones load 3, exit 1".
#pragma once

#include <functional>
#include <map>
#include <sstream>
#include <string>

namespace scripted {

class Step {
 public:
  explicit Step(const std::string& text) : words_(text) {}

  std::string word();
  long number() { return std::stol(word()); }
  std::string rest();

 private:
  std::istringstream words_;
};

using Verbs = std::map<std::string, std::function<void(Step&)>>;

Verbs event_verbs();
Verbs process_verbs();
Verbs session_verbs();
Verbs stress_verbs();

void run_steps(const std::string& steps);
void say(const std::string& line);
void sleep_ms(long milliseconds);

}  // namespace scripted
