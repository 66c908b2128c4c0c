// Embeds a stand-in for Triton, which serves an ensemble. It prints how many traces were deleted.
#include <skein/triton.hpp>

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

namespace {

using Trace = TRITONSERVER_InferenceTrace;

uint64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void start(Trace* trace, const char* model, int64_t version) {
  trace->model = model;
  trace->version = version;
  trace->request_id = "client-7";
  trace->on_activity(trace, TRITONSERVER_TRACE_REQUEST_START, now_ns(), trace->user);
}

Trace* spawn(const Trace* parent) {
  return new Trace{parent->level,     parent->id,         parent->on_activity,
                   parent->on_tensor, parent->on_release, parent->user};
}

void end(Trace* trace) {
  trace->on_activity(trace, TRITONSERVER_TRACE_REQUEST_END, now_ns(), trace->user);
  trace->on_release(trace, trace->user);
}

void compute(Trace* trace) {
  const std::array<int32_t, 2> data = {3, 4};
  const int64_t shape = 2;
  trace->on_tensor(trace, TRITONSERVER_TRACE_TENSOR_BACKEND_INPUT, "x", TRITONSERVER_TYPE_INT32,
                   data.data(), sizeof data, &shape, 1, TRITONSERVER_MEMORY_CPU, 0, trace->user);
  const uint64_t ns = now_ns();
  trace->context = R"({"1":"EARLIER",")" + std::to_string(ns) + R"(":"SAY \"HI\""})";
  trace->on_activity(trace, TRITONSERVER_TRACE_CUSTOM_ACTIVITY, ns, trace->user);
}

}  // namespace

int main() {
  Trace* root = nullptr;
  if (skein::triton::new_trace(skein::RequestTrace::begin("unknown"), &root) != nullptr) return 1;
  if (root == nullptr) {
    std::puts("not traced");
    return 0;
  }
  start(root, "ensemble", 2);
  Trace* step = spawn(root);
  Trace* late = spawn(root);
  std::thread([&] {
    start(step, "step", 3);
    Trace* inner = spawn(step);
    start(inner, "inner", 4);
    compute(inner);
    end(inner);
    end(step);
  }).join();
  end(root);
  start(late, "late", 5);
  end(late);
  std::printf("%d deleted\n", Trace::deleted);
}
