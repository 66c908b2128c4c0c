// requests_program SCENARIO: uses the request API from C++17.
#include <skein/request.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <iostream>
#include <map>
#include <thread>
#include <vector>

namespace {

using skein::RequestTrace;

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void family() {
  const int64_t earlier = now_ns() - 5'000'000;
  const RequestTrace parent = RequestTrace::begin("unknown", -1, {"caller"});
  parent.set_model("whole", 3);
  SKEIN_ACTIVITY(parent, SKEIN_REQUEST_START);
  SKEIN_ACTIVITY_AT(parent, SKEIN_HTTP_RECV_START, earlier);
  SKEIN_CUSTOM_AT(parent, "PARSED", earlier + 1000);
  SKEIN_CUSTOM_AT(parent, "IN_MICROSECONDS", earlier / 1000 - 100'000'000);
  const RequestTrace child = parent.child("step");
  child.set_caller_id("renamed");
  SKEIN_ACTIVITY(child, SKEIN_QUEUE_START);
  for (uint32_t step = 1; step <= 2; ++step) {
    const skein_id batch = skein::create_batch("decode", {{child.get(), step}, {nullptr, 7}});
    std::thread([batch] { SKEIN_BATCH_SCOPE(batch); }).join();
  }
  child.cancel();
  SKEIN_ACTIVITY(parent, SKEIN_REQUEST_END);

  int evaluated = 0;
  SKEIN_ACTIVITY(nullptr, SKEIN_QUEUE_START);
  SKEIN_CUSTOM(RequestTrace(), (++evaluated, "NEVER"));
  std::cout << parent.id() << ' ' << child.id() << ' ' << child.parent_id() << ' ' << evaluated;
}

void callbacks() {
  const skein_request_callbacks hooks = {
      [](skein_request* request, skein_activity, const char* name, int64_t ns, void*) {
        std::cout << skein_request_id(request) << ' ' << name << (ns == 42 ? " at 42\n" : "\n");
      },
      [](skein_request*, skein_activity activity, const skein_tensor* tensor, void*) {
        std::cout << skein_activity_name(activity) << ' ' << tensor->name << '\n';
      },
      [](skein_request* request, void*) {
        std::cout << "release " << skein_request_model(request) << skein_request_context(request)
                  << '\n';
      }};
  // 1 is the old name of the level "timestamps".
  for (const uint32_t level : {1, 8}) {
    const RequestTrace trace = RequestTrace::begin("m", 1, {nullptr, nullptr, &hooks, level});
    trace.set_context("!");
    SKEIN_ACTIVITY_AT(trace, SKEIN_QUEUE_START, 42);
    SKEIN_CUSTOM(trace.child("child"), "OWN");
    SKEIN_TENSOR(trace, SKEIN_TENSOR_BACKEND_INPUT, "x", SKEIN_ELEMENT_BOOL, nullptr, 0, nullptr, 0,
                 SKEIN_MEMORY_CPU, 0);
  }
}

void tensors() {
  const std::array<float, 4> values = {1.5, -2, 3, 4};
  const std::array<int64_t, 2> shape = {2, 2};
  const void* unreadable = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const RequestTrace trace = RequestTrace::begin("m");
  SKEIN_TENSOR(trace, SKEIN_TENSOR_QUEUE_INPUT, "host", SKEIN_ELEMENT_FP32, values.data(),
               sizeof values, shape.data(), 2, SKEIN_MEMORY_CPU_PINNED, 0);
  SKEIN_TENSOR(trace, SKEIN_TENSOR_BACKEND_OUTPUT, "device", SKEIN_ELEMENT_FP16, unreadable, 4096,
               shape.data(), 1, SKEIN_MEMORY_GPU, 3);
}

// Each line of input is a model and perhaps a traceparent. It prints the header to pass on.
void serve() {
  for (std::string line; std::getline(std::cin, line);) {
    const std::string model = line.substr(0, line.find(' '));
    const std::string header = line.substr(std::min(model.size() + 1, line.size()));
    const RequestTrace trace = RequestTrace::begin(model.c_str(), 1, {nullptr, header.c_str()});
    std::cout << (trace ? trace.traceparent() : "-") << ' ' << model << '\n' << std::flush;
  }
}

void sampling() {
  const skein_sampling every_third = {SKEIN_LEVEL_TIMESTAMPS, 3, 2};
  const skein_sampling off = {SKEIN_LEVEL_OFF};
  const auto try_ten = [](const char* model) {
    for (int i = 0; i < 10; ++i) std::cout << (RequestTrace::begin(model) ? 'x' : '.');
    std::cout << '\n';
  };
  skein_set_sampling("a", &every_third);
  try_ten("a");
  try_ten("b");
  skein_sampling left{};
  skein_get_sampling("a", &left);
  std::cout << left.rate << ' ' << left.count << '\n';
  skein_set_sampling(nullptr, &off);
  skein_set_sampling("a", nullptr);
  try_ten("a");
}

void slow() {
  const int64_t now = now_ns();
  const RequestTrace lingering = RequestTrace::begin("lingering");
  SKEIN_ACTIVITY_AT(lingering, SKEIN_REQUEST_START, now - 9'000'000);
  SKEIN_ACTIVITY_AT(lingering, SKEIN_REQUEST_END, now - 8'000'000);
  SKEIN_CUSTOM_AT(lingering, "CLEANED_UP", now);
  const RequestTrace late =
      RequestTrace::begin("late", 1, {nullptr, nullptr, nullptr, 0, lingering.id()});
  SKEIN_ACTIVITY_AT(late, SKEIN_REQUEST_START, now - 7'000'000);
  SKEIN_ACTIVITY_AT(late, SKEIN_REQUEST_END, now);
}

// A scheduler, and a worker in another process that knows the requests only by their callers' ids.
void generate() {
  const RequestTrace slow = RequestTrace::begin("llm", 1, {"slow"});
  const RequestTrace quick = RequestTrace::begin("llm", 1, {"quick"});
  for (const RequestTrace& trace : {slow, quick}) {
    SKEIN_ACTIVITY(trace, SKEIN_REQUEST_START);
    SKEIN_TOKENS(trace, SKEIN_PROMPT_TOKENS, 30);
    SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_START);
  }
  SKEIN_TOKENS(slow, SKEIN_CACHED_TOKENS, 0);
  SKEIN_TOKENS(quick, SKEIN_CACHED_TOKENS, 20);
  if (fork() == 0) {
    SKEIN_STEP_SCOPE(skein::create_named_batch(
        "llm", {{nullptr, 30, "slow"}, {nullptr, 10, "quick"}, {nullptr, 40, "nobody"}}));
    while (std::clock() < CLOCKS_PER_SEC / 50) {
    }
  } else {
    wait(nullptr);
    const int64_t now = now_ns();
    skein_request_report_tokens_at(slow.get(), SKEIN_OUTPUT_TOKENS, 1, now);
    skein_request_report_tokens_at(quick.get(), SKEIN_OUTPUT_TOKENS, 1, now);
    skein_request_report_tokens_at(quick.get(), SKEIN_OUTPUT_TOKENS, 3, now + 1000);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    SKEIN_TOKENS(slow, SKEIN_OUTPUT_TOKENS, 0);
    SKEIN_ACTIVITY(slow, SKEIN_OUTPUT_TOKENS);
    return;
  }
  _exit(0);
}

void killed() {
  const RequestTrace trace = RequestTrace::begin("m");
  SKEIN_ACTIVITY(trace, SKEIN_REQUEST_START);
  SKEIN_ACTIVITY(trace, SKEIN_QUEUE_START);
  std::raise(SIGKILL);
}

// Threads race to drop the last reference.
void threads() {
  static std::atomic<int> releases = 0;
  const skein_request_callbacks hooks = {nullptr, nullptr,
                                         [](skein_request*, void*) { ++releases; }};
  std::vector<RequestTrace> all(2000);
  for (RequestTrace& trace : all) trace = RequestTrace::begin("m", 1, {nullptr, nullptr, &hooks});
  std::vector<std::vector<RequestTrace>> copies(4, all);
  all.clear();
  std::vector<std::thread> workers;
  workers.reserve(copies.size());
  for (std::vector<RequestTrace>& own : copies) {
    workers.emplace_back([&own] {
      for (RequestTrace& trace : own) {
        SKEIN_ACTIVITY(trace, SKEIN_INFER_RESPONSE_COMPLETE);
        trace = {};
      }
    });
  }
  for (std::thread& worker : workers) worker.join();
  std::cout << releases;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios = {
      {"family", family}, {"callbacks", callbacks}, {"tensors", tensors},
      {"serve", serve},   {"sampling", sampling},   {"killed", killed},
      {"slow", slow},     {"threads", threads},     {"generate", generate}};
  const auto scenario = scenarios.find(argc == 2 ? argv[1] : "");
  if (scenario == scenarios.end()) return 2;
  scenario->second();
}
