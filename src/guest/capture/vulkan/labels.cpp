#include "capture/vulkan/labels.hpp"

#include <algorithm>
#include <utility>

#include "capture/common/arguments.hpp"
#include "capture/vulkan/findings.hpp"

namespace skein::vulkan {
namespace {

// llama.cpp opens a label for each graph and closes none.
constexpr size_t max_depth = 64;

}  // namespace

void Labels::begin(std::string name, Edge edge, skein_id launch) {
  if (open_.size() == max_depth) abandon_outermost();
  open_.push_back({std::move(name), edge, launch});
}

void Labels::end(Edge edge, int64_t earliest_ns) {
  if (open_.empty()) {
    if (abandoned_ == 0) return report_unbalanced_label();
    --abandoned_;
    return;
  }
  const Open& label = open_.back();
  const int64_t otherwise = label.start.time_ns ? latest_ns_ : std::max(latest_ns_, earliest_ns);
  report(label, edge.time_ns.value_or(otherwise), edge.is_coarse, false);
  open_.pop_back();
}

void Labels::note_work(int64_t start_ns, int64_t end_ns, skein_id launch) {
  for (auto label = open_.rbegin(); label != open_.rend() && !label->start.time_ns; ++label) {
    label->start.time_ns = start_ns;
    label->launch = launch;
  }
  latest_ns_ = std::max(latest_ns_, end_ns);
}

void Labels::abandon() {
  while (!open_.empty()) abandon_outermost();
}

void Labels::abandon_outermost() {
  if (open_.front().start.time_ns) report(open_.front(), latest_ns_, false, true);
  report_unbalanced_label();
  open_.pop_front();
  ++abandoned_;
}

void Labels::report(const Open& label, int64_t end_ns, bool is_coarse, bool unfinished) const {
  capture::Arguments arguments;
  if (is_coarse || label.start.is_coarse) arguments.add("whole_pass", true);
  const int64_t start_ns = label.start.time_ns.value_or(end_ns);
  const source::Work work{.queue = &queue_,
                          .name = label.name.c_str(),
                          .start_ns = start_ns,
                          .end_ns = std::max(start_ns, end_ns),
                          .launch = label.launch,
                          .args = arguments.data(),
                          .unfinished = unfinished};
  skein_source_gpu_range(&work, live::GpuRangeKind::label);
}

}  // namespace skein::vulkan
