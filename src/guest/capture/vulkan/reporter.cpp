#include "capture/vulkan/reporter.hpp"

#include <array>
#include <cstdio>
#include <utility>
#include <variant>

#include "capture/common/arguments.hpp"

namespace skein::vulkan {
namespace {

using capture::Arguments;
using Step = Recording::Step;

constexpr const char* range_name = "submit";

void describe(const Operation& operation, Arguments& arguments) {
  const auto& size = operation.size;
  switch (operation.shape) {
    case Operation::Shape::groups:
      arguments.add("groups_x", size[0]).add("groups_y", size[1]).add("groups_z", size[2]);
      break;
    case Operation::Shape::area:
      arguments.add("width", size[0]).add("height", size[1]);
      break;
    case Operation::Shape::regions:
      arguments.add("regions", size[0]);
      break;
    case Operation::Shape::none:
      break;
  }
}

}  // namespace

// Goes through a submission's steps in the order in which they ran.
class Reporter::Walk {
 public:
  Walk(Reporter& reporter, const Submission& submission)
      : reporter_(reporter), submission_(submission) {}

  // Returns whether any operation had its times.
  bool run() {
    while (next_ < submission_.executions().size()) visit_next_execution();
    finish(Untimed::no_result);
    untimed_.report();
    return has_timed_;
  }

  void emit(const Operation& operation, int64_t start_ns, int64_t end_ns) {
    std::array<char, 40> pass_name{};
    if (operation.name == nullptr) {
      std::snprintf(pass_name.data(), pass_name.size(), "render pass %ux%u", operation.size[0],
                    operation.size[1]);
    }
    Arguments arguments;
    describe(operation, arguments);
    const source::Work work{.queue = &reporter_.queue_,
                            .name = operation.name != nullptr ? operation.name : pass_name.data(),
                            .start_ns = start_ns,
                            .end_ns = end_ns,
                            .launch = submission_.launch.zone,
                            .args = arguments.data()};
    skein_source_gpu_op(&work, operation.kind, operation.bytes);
    note_work(start_ns, end_ns);
    has_timed_ = true;
  }

 private:
  // A timestamp, or the reason that there is none.
  using Time = std::variant<int64_t, Untimed>;

  void visit_next_execution() {
    const Submission::Execution& execution = submission_.executions()[next_++];
    for (const Step& step : execution.recording->steps()) {
      if (step.type == Step::Type::secondary) {
        visit_next_execution();
      } else if (step.type == Step::Type::operation) {
        visit_operation(execution, step);
      } else {
        visit_label(execution, step);
      }
    }
  }

  // The labels inside a pass come after its step.
  void visit_operation(const Submission::Execution& execution, const Step& step) {
    if (!step.operation.resumes) {
      finish(Untimed::no_result);
      open_ = &step.operation;
      start_ = time_of(execution, step.start);
      if (const auto* start = std::get_if<int64_t>(&start_)) note_work(*start, *start);
    }
    if (!step.operation.suspends) finish(time_of(execution, step.end));
  }

  void visit_label(const Submission::Execution& execution, const Step& step) {
    Labels::Edge edge;
    const Time own = time_of(execution, step.start);
    if (const auto* time = std::get_if<int64_t>(&own)) {
      edge.time_ns = *time;
      note_work(*time, *time);
    } else if (step.is_in_pass) {
      edge.is_coarse = true;
      const auto* start = std::get_if<int64_t>(&start_);
      if (step.type == Step::Type::label_begin && start != nullptr) edge.time_ns = *start;
    }
    if (step.type == Step::Type::label_begin) {
      reporter_.command_labels_.begin(step.operation.name, edge, submission_.launch.zone);
    } else {
      reporter_.command_labels_.end(edge, reporter_.mapping_.first_ns);
    }
  }

  void note_work(int64_t start_ns, int64_t end_ns) {
    reporter_.command_labels_.note_work(start_ns, end_ns, submission_.launch.zone);
    reporter_.queue_labels_.note_work(start_ns, end_ns, submission_.launch.zone);
  }

  [[nodiscard]] Time time_of(const Submission::Execution& execution, uint32_t query) const {
    if (const Result* result = submission_.result(execution, query)) {
      return reporter_.mapping_(result->ticks);
    }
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

  Reporter& reporter_;
  const Submission& submission_;
  size_t next_ = 0;
  const Operation* open_ = nullptr;
  Time start_ = Untimed::no_result;
  bool has_timed_ = false;
  UntimedTally untimed_;
};

skein_id report_submitted(const source::Queue& queue, skein_id launch) {
  const source::Work work{.queue = &queue, .name = range_name, .launch = launch};
  return skein_source_gpu_submitted(&work);
}

void Reporter::report(const Submission& submission, int64_t finished_ns) {
  report(submission.labels_before);
  submission.list_timestamps(timestamps_);
  if (!timestamps_.empty()) {
    mapping_ = alignment_.map(timestamps_, submission.launch.time_ns, finished_ns, mapping_);
  }
  Walk walk(*this, submission);
  const bool has_timed = walk.run();
  if (timestamps_.empty()) return;
  // A range does not count as busy time, so the whole stands in for its parts.
  if (!has_timed && submission.operation_count() > 0) {
    walk.emit({.name = "submission"}, mapping_.first_ns, mapping_.last_ns);
  }

  Arguments arguments;
  arguments.add("operations", submission.operation_count());
  const source::Work work{.queue = &queue_,
                          .name = range_name,
                          .start_ns = mapping_.first_ns,
                          .end_ns = mapping_.last_ns,
                          .launch = submission.launch.zone,
                          .args = arguments.data(),
                          .submitted = submission.launch.range};
  skein_source_gpu_range(&work, live::GpuRangeKind::submit);
  skein_source_reached(live::SourceId::vulkan, live::SourceStage::delivering);
}

void Reporter::report(std::span<const QueueLabel> labels) {
  for (const QueueLabel& label : labels) {
    if (label.name) {
      queue_labels_.begin(*label.name, {}, 0);
    } else {
      queue_labels_.end({}, label.time_ns);
    }
  }
}

void Reporter::abandon_labels() {
  command_labels_.abandon();
  queue_labels_.abandon();
}

}  // namespace skein::vulkan
