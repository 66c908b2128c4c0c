#include "batcher.hpp"

#include <array>

namespace example {
namespace {

// A larger request is a batch by itself.
constexpr size_t floats_in_a_batch = 8 * row_width;
constexpr auto longest_wait_for_more = std::chrono::microseconds(500);

void report_tensor(const skein::RequestTrace& trace, skein_activity activity, const char* name,
                   const Rows& rows) {
  const std::array<int64_t, 2> shape = {static_cast<int64_t>(rows.size() / row_width), row_width};
  SKEIN_TENSOR(trace, activity, name, SKEIN_ELEMENT_FP32, rows.data(), rows.size() * sizeof(float),
               shape.data(), shape.size(), SKEIN_MEMORY_CPU, 0);
}

}  // namespace

Batcher::Batcher(const char* model, const char* kernel_name)
    : model_(model), layer_(kernel_name), thread_([this] {
        SKEIN_THREAD_NAME(model_);
        for (std::vector<Job> jobs; !(jobs = gather()).empty(); jobs.clear()) compute(jobs);
      }) {}

Batcher::~Batcher() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

Rows Batcher::infer(const skein::RequestTrace& trace, Rows input) {
  SKEIN_ACTIVITY(trace, SKEIN_REQUEST_START);
  report_tensor(trace, SKEIN_TENSOR_QUEUE_INPUT, "input", input);
  SKEIN_ACTIVITY(trace, SKEIN_QUEUE_START);
  std::future<Rows> result;
  {
    const std::scoped_lock lock(mutex_);
    queued_floats_ += input.size();
    result = queue_.emplace_back(Job{trace, std::move(input), {}}).result.get_future();
  }
  changed_.notify_one();
  Rows output = result.get();
  report_tensor(trace, SKEIN_TENSOR_BACKEND_OUTPUT, "output", output);
  SKEIN_ACTIVITY(trace, SKEIN_REQUEST_END);
  return output;
}

std::vector<Batcher::Job> Batcher::gather() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_closing_ || !queue_.empty(); });
  changed_.wait_for(lock, longest_wait_for_more,
                    [&] { return queued_floats_ >= floats_in_a_batch; });
  std::vector<Job> jobs;
  for (size_t floats = 0; !queue_.empty(); queue_.pop_front()) {
    floats += queue_.front().rows.size();
    if (floats > floats_in_a_batch && !jobs.empty()) break;
    queued_floats_ -= queue_.front().rows.size();
    jobs.push_back(std::move(queue_.front()));
  }
  return jobs;
}

void Batcher::compute(std::vector<Job>& jobs) {
  // As in Triton, all requests of a batch have the same times.
  const auto report = [&](skein_activity activity) {
    const int64_t now = now_ns();
    for (const Job& job : jobs) SKEIN_ACTIVITY_AT(job.trace, activity, now);
  };
  Rows rows;
  std::vector<skein_batch_member> members;
  for (const Job& job : jobs) {
    rows.insert(rows.end(), job.rows.begin(), job.rows.end());
    members.push_back({job.trace.get(), static_cast<uint32_t>(job.rows.size() / row_width)});
  }
  {
    SKEIN_BATCH_SCOPE(skein::create_batch(model_, members));
    report(SKEIN_COMPUTE_START);
    layer_.upload(rows);
    report(SKEIN_COMPUTE_INPUT_END);
    layer_.run(rows.size() / row_width);
    report(SKEIN_COMPUTE_OUTPUT_START);
    layer_.download(rows);
    report(SKEIN_COMPUTE_END);
  }
  const float* next = rows.data();
  for (Job& job : jobs) {
    job.result.set_value(Rows(next, next + job.rows.size()));
    next += job.rows.size();
  }
}

}  // namespace example
