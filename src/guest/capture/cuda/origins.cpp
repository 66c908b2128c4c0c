#include "capture/cuda/origins.hpp"

#include <utility>

#include "capture/common/calls.hpp"

namespace skein::cuda {
namespace {

// A plain pointer, since a thread_local object would be gone before static destructors run.
constinit thread_local std::shared_ptr<Origins::LaunchedCollective>* open_collective = nullptr;

}  // namespace

void Origins::Lingering::end(uint64_t key) {
  constexpr size_t most_ended = 65'536;
  if (!entries_.contains(key)) return;
  ended_.push_back(key);
  if (ended_.size() <= most_ended) return;
  entries_.erase(ended_.front());
  ended_.pop_front();
}

Origins::Origin Origins::Lingering::find(uint64_t key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second : Origin();
}

void Origins::enter_collective(const Collective* collective) {
  if (open_collective != nullptr) (*open_collective)->is_launching = false;
  delete std::exchange(open_collective, nullptr);
  if (collective == nullptr) return;
  auto launched = std::make_shared<LaunchedCollective>();
  launched->whole = *collective;
  open_collective = new std::shared_ptr(std::move(launched));
}

bool Origins::is_in_collective() {
  return open_collective != nullptr;
}

void Origins::note_kernel_of_collective() {
  const skein_id launch = capture::Calls::open_launch();
  if (launch == 0) return;
  ++(*open_collective)->kernels;
  const std::scoped_lock lock(mutex_);
  has_any_ = true;
  launches_.add(launch, {.collective = *open_collective});
  launches_.end(launch);
}

// A launch on a capturing stream makes a node and runs nothing. Instantiating a graph clones its
// nodes, and records have the ids of the clones.
void Origins::note_node(CUpti_CallbackId event, const CUpti_GraphData& graph) {
  uint64_t node = 0;
  uint64_t original = 0;
  if (cupti_.GetGraphNodeId(graph.node, &node) != CUPTI_SUCCESS) return;
  if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
    cupti_.GetGraphNodeId(graph.originalNode, &original);
  const skein_id call = capture::Calls::open_launch();

  const std::scoped_lock lock(mutex_);
  if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING) {
    nodes_.end(node);
  } else if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
    if (Origin origin = nodes_.find(original); origin.capture.call != 0)
      nodes_.add(node, std::move(origin));
  } else if (call != 0) {
    has_any_ = true;
    nodes_.add(node, {{call, skein_source_stack_of(call)}, launches_.find(call).collective});
  }
}

Origins::Origin Origins::of(skein_id launch, uint64_t node) const {
  if (!has_any_) return {};
  const std::scoped_lock lock(mutex_);
  return node != 0 ? nodes_.find(node) : launches_.find(launch);
}

}  // namespace skein::cuda
