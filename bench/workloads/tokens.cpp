// workload-tokens REQUESTS TOKENS: a server that batches continuously, and computes nothing.
#include <skein/request.hpp>

#include <deque>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  constexpr size_t slots = 64;
  constexpr uint32_t prompt_tokens = 500;
  uint64_t waiting = std::stoull(argv[1]);
  const uint64_t tokens = std::stoull(argv[2]);

  struct Job {
    skein::RequestTrace trace;
    uint64_t made = 0;
  };
  std::deque<Job> running;
  std::vector<skein_batch_member> members;
  while (waiting > 0 || !running.empty()) {
    if (waiting > 0 && running.size() < slots) {
      --waiting;
      running.push_back({skein::RequestTrace::begin("model")});
      const skein::RequestTrace& trace = running.back().trace;
      SKEIN_ACTIVITY(trace, SKEIN_REQUEST_START);
      SKEIN_ACTIVITY(trace, SKEIN_QUEUE_START);
      SKEIN_TOKENS(trace, SKEIN_PROMPT_TOKENS, prompt_tokens);
      SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_START);
    }
    members.clear();
    for (const Job& job : running)
      members.push_back({job.trace.get(), job.made == 0 ? prompt_tokens : 1});
    { SKEIN_STEP_SCOPE(skein::create_batch("model", members)); }
    for (Job& job : running) {
      SKEIN_TOKENS(job.trace, SKEIN_OUTPUT_TOKENS, 1);
      ++job.made;
    }
    if (running.front().made == tokens) {
      SKEIN_ACTIVITY(running.front().trace, SKEIN_REQUEST_END);
      running.pop_front();
    }
  }
}
