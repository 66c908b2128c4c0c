#include <unistd.h>

#include <chrono>
#include <iostream>
#include <thread>

#include "programs/scripted/script.hpp"

namespace scripted {
namespace {

void run_step(const std::string& text);

Verbs all_verbs() {
  Verbs verbs = {
      {"say", [](Step& step) { say(step.rest()); }},
      {"sleep", [](Step& step) { sleep_ms(step.number()); }},
      {"repeat",
       [](Step& step) {
         const long count = step.number();
         const std::string steps = step.rest();
         for (long i = 0; i < count; ++i) run_steps(steps);
       }},
      // Takes further steps from standard input, a line each.
      {"listen",
       [](Step& /*step*/) {
         for (std::string line; std::getline(std::cin, line);) run_step(line);
       }},
  };
  for (Verbs more : {event_verbs(), process_verbs(), session_verbs(), stress_verbs()})
    verbs.merge(more);
  return verbs;
}

void run_step(const std::string& text) {
  static const Verbs verbs = all_verbs();
  Step step(text);
  verbs.at(step.word())(step);
}

}  // namespace

std::string Step::word() {
  std::string word;
  words_ >> word;
  return word;
}

std::string Step::rest() {
  std::string text;
  std::getline(words_ >> std::ws, text, '\0');
  return text;
}

void run_steps(const std::string& steps) {
  std::istringstream list(steps);
  for (std::string step; std::getline(list, step, ',');) run_step(step);
}

void say(const std::string& line) {
  const std::string text = line + "\n";
  if (write(STDOUT_FILENO, text.data(), text.size()) < 0) _exit(99);
}

void sleep_ms(long milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

}  // namespace scripted

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) scripted::run_step(argv[i]);
}
