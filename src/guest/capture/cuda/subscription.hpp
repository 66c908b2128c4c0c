// Skein's subscription to CUPTI, in either of the two interfaces that CUPTI has. They cannot be
// mixed in one process.
#pragma once

#include <atomic>
#include <span>

#include "capture/cuda/cupti.hpp"

namespace skein::cuda {

constexpr CUptiResult taken = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;

// The functions that are not const must be called by one thread at a time.
class Subscription {
 public:
  enum class Form : uint8_t {
    none,
    sole,    // the first interface, which every release has, and PyTorch's profiler uses
    shared,  // the second, from 13.2
  };

  // The receiver of records, which has to be a pair of plain functions.
  struct Receiver {
    void (*give)(uint8_t** buffer, size_t* size, size_t* most_records);
    void (*take)(uint8_t* buffer, size_t valid_size);
  };

  explicit Subscription(const Cupti& cupti) : cupti_(cupti) {}

  CUptiResult open(Form form, CUpti_CallbackFunc on_call);
  void close();
  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] CUpti_SubscriberHandle handle() const { return handle_; }

  // Before any kind is enabled. It also asks for times on Skein's clock.
  CUptiResult receive(Receiver receiver);
  [[nodiscard]] CUptiResult enable(CUpti_ActivityKind kind, bool is_on) const;

  CUptiResult next_record(std::span<uint8_t> buffer, CUpti_Activity** record) const;
  // Since the last call.
  [[nodiscard]] size_t dropped() const;
  // The clock of the records.
  [[nodiscard]] bool is_on_skeins_clock() const { return is_on_skeins_clock_; }
  [[nodiscard]] uint64_t now() const;

 private:
  const Cupti& cupti_;
  std::atomic<Form> form_ = Form::none;
  std::atomic<CUpti_SubscriberHandle> handle_ = nullptr;
  std::atomic<bool> is_on_skeins_clock_ = false;
};

}  // namespace skein::cuda
