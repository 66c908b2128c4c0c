// Finds the layer's state for an instance or a device from any dispatchable handle under it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace skein::vulkan {

// Every replaced call starts here, so finding takes no lock. Nothing is destroyed at exit, when
// the program's other threads and static destructors may still be calling Vulkan.
template <class State>
class DispatchMap {
 public:
  // `handle` belongs to something that was inserted and has not been removed.
  State& at(const void* handle) const {
    const Node* node = nodes_.load(std::memory_order_acquire);
    while (node->key.load(std::memory_order_acquire) != key_of(handle)) node = node->next;
    return *node->state;
  }

  // Null for any other.
  State* find(const void* handle) {
    const std::scoped_lock lock(mutex_);
    const Node* node = node_of(key_of(handle));
    return node != nullptr ? node->state : nullptr;
  }

  // Takes `state` only if it succeeds.
  void insert(const void* handle, std::unique_ptr<State>& state) {
    const std::scoped_lock lock(mutex_);
    Node* node = node_of(nullptr);
    if (node == nullptr) {
      node = new Node{.next = nodes_.load()};
      nodes_.store(node, std::memory_order_release);
    }
    node->state = state.release();
    node->key.store(key_of(handle), std::memory_order_release);
  }

  std::unique_ptr<State> remove(const void* handle) {
    const std::scoped_lock lock(mutex_);
    Node* node = node_of(key_of(handle));
    node->key.store(nullptr);
    return std::unique_ptr<State>(node->state);
  }

  void for_each(auto&& visit) {
    const std::scoped_lock lock(mutex_);
    for (Node* node = nodes_.load(); node != nullptr; node = node->next) {
      if (node->key.load() != nullptr) visit(*node->state);
    }
  }

 private:
  // Reused but never freed, since a reader may be passing through.
  struct Node {
    std::atomic<const void*> key = nullptr;
    State* state = nullptr;
    Node* next = nullptr;
  };

  // The loader starts each object with the address of its instance's or device's dispatch table.
  static const void* key_of(const void* handle) { return *static_cast<const void* const*>(handle); }

  Node* node_of(const void* key) const {
    Node* node = nodes_.load();
    while (node != nullptr && node->key.load() != key) node = node->next;
    return node;
  }

  std::mutex mutex_;
  std::atomic<Node*> nodes_ = nullptr;
};

}  // namespace skein::vulkan
