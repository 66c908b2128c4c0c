#include "capture/vulkan/reporter.hpp"

#include <skein/skein.hpp>

#include <array>
#include <cstdio>
#include <utility>
#include <variant>

namespace skein::vulkan {
namespace {

constexpr const char* range_name = "submit";

// With the terminator that a list of arguments needs.
std::array<skein_arg, 4> arguments_of(const Operation& operation) {
  const auto& size = operation.size;
  switch (operation.shape) {
    case Operation::Shape::groups:
      return {arg("groups_x", size[0]), arg("groups_y", size[1]), arg("groups_z", size[2])};
    case Operation::Shape::area:
      return {arg("width", size[0]), arg("height", size[1])};
    case Operation::Shape::regions:
      return {arg("regions", size[0])};
    case Operation::Shape::none:
      break;
  }
  return {};
}

// Goes through a submission's operations in the order in which they ran.
class Walk {
 public:
  Walk(const source::Queue& queue, const Submission& submission, const clock::Mapping& mapping)
      : queue_(queue), submission_(submission), mapping_(mapping) {}

  void run() {
    while (next_ < submission_.executions().size()) visit_next_execution();
    finish(Untimed::no_result);
    untimed_.report();
  }

 private:
  // A timestamp, or the reason that there is none.
  using Time = std::variant<int64_t, Untimed>;

  void visit_next_execution() {
    const Submission::Execution& execution = submission_.executions()[next_++];
    for (const Recording::Step& step : execution.recording->steps()) {
      if (step.executes) {
        visit_next_execution();
        continue;
      }
      if (!step.operation.resumes) {
        finish(Untimed::no_result);
        open_ = &step.operation;
        start_ = time_of(execution, step.start);
      }
      if (!step.operation.suspends) finish(time_of(execution, step.end));
    }
  }

  [[nodiscard]] Time time_of(const Submission::Execution& execution, uint32_t query) const {
    if (const Result* result = submission_.result(execution, query)) return mapping_(result->ticks);
    if (const auto obstacle = execution.recording->obstacle()) return *obstacle;
    return execution.first_block == Submission::not_saved ? Untimed::overwritten
                                                          : Untimed::no_result;
  }

  // Reports the open operation, if there is one.
  void finish(Time end) {
    const Operation* operation = std::exchange(open_, nullptr);
    if (operation == nullptr) return;
    if (const auto* why = std::get_if<Untimed>(&start_)) {
      untimed_.add(*why, 1);
    } else if (const auto* why_no_end = std::get_if<Untimed>(&end)) {
      untimed_.add(*why_no_end, 1);
    } else if (std::get<int64_t>(end) < std::get<int64_t>(start_)) {
      untimed_.add(Untimed::no_result, 1);
    } else {
      emit(*operation, std::get<int64_t>(start_), std::get<int64_t>(end));
    }
  }

  void emit(const Operation& operation, int64_t start_ns, int64_t end_ns) const {
    std::array<char, 40> pass_name{};
    if (operation.name == nullptr) {
      std::snprintf(pass_name.data(), pass_name.size(), "render pass %ux%u", operation.size[0],
                    operation.size[1]);
    }
    const auto arguments = arguments_of(operation);
    const source::Work work{.queue = &queue_,
                            .name = operation.name != nullptr ? operation.name : pass_name.data(),
                            .start_ns = start_ns,
                            .end_ns = end_ns,
                            .launch = submission_.launch.zone,
                            .args = arguments.data()};
    skein_source_gpu_op(&work, operation.kind, operation.bytes);
  }

  const source::Queue& queue_;
  const Submission& submission_;
  const clock::Mapping& mapping_;
  size_t next_ = 0;
  const Operation* open_ = nullptr;
  Time start_;
  UntimedTally untimed_;
};

}  // namespace

skein_id report_submitted(const source::Queue& queue, skein_id launch) {
  const source::Work work{.queue = &queue, .name = range_name, .launch = launch};
  return skein_source_gpu_submitted(&work);
}

void Reporter::report(const Submission& submission, int64_t finished_ns) {
  submission.list_timestamps(timestamps_);
  if (!timestamps_.empty()) {
    mapping_ = alignment_.map(timestamps_, submission.launch.time_ns, finished_ns, mapping_);
  }
  Walk(queue_, submission, mapping_).run();
  if (timestamps_.empty()) return;

  const std::array<skein_arg, 2> arguments{arg("operations", submission.operation_count())};
  const source::Work work{.queue = &queue_,
                          .name = range_name,
                          .start_ns = mapping_.first_ns,
                          .end_ns = mapping_.last_ns,
                          .launch = submission.launch.zone,
                          .args = arguments.data()};
  skein_source_gpu_range(&work, live::GpuRangeKind::submit, submission.launch.range);
}

}  // namespace skein::vulkan
