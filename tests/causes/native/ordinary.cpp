#include "ordinary.hpp"

#include <array>
#include <chrono>

namespace {

using Batch = std::array<uint32_t, 1024>;
constexpr int passes = 125;

[[gnu::noinline]] void parse_fields(Batch& batch) {
  uint32_t value = batch[0];
  for (int pass = 0; pass < passes; ++pass) {
    for (uint32_t& field : batch) field = value = (value ^ field) * 10 + (value >> 28) + 1;
  }
}

[[gnu::noinline]] void validate(Batch& batch) {
  uint32_t sum = 1;
  for (int pass = 0; pass < passes; ++pass) {
    for (const uint32_t field : batch) sum = ((sum ^ field) * 16777619) ^ (sum >> 9);
  }
  batch[0] = sum;
}

[[gnu::noinline]] void look_up(Batch& batch) {
  uint32_t at = 0;
  for (uint32_t step = 0; step < passes * 700; ++step) at = batch[at % batch.size()] + step;
  batch[1] = at;
}

[[gnu::noinline]] void smooth(Batch& batch) {
  uint32_t mean = 0;
  for (int pass = 0; pass < passes; ++pass) {
    for (uint32_t& field : batch) field ^= mean = (mean * 29 + field) >> 1;
  }
}

[[gnu::noinline]] void aggregate(Batch& batch) {
  uint64_t total = 0;
  for (int pass = 0; pass < passes; ++pass) {
    for (const uint32_t field : batch) total = (total + field) * 2654435761 >> 3;
  }
  batch[2] = static_cast<uint32_t>(total);
}

[[gnu::noinline]] void encode(Batch& batch) {
  uint32_t key = batch[2];
  for (int pass = 0; pass < passes; ++pass) {
    for (uint32_t& field : batch) field = key = ((key << 5 | key >> 27) + field) * 747796405;
  }
}

}  // namespace

void handle_batches(int count) {
  thread_local Batch batch{};
  for (int i = 0; i < count; ++i) {
    parse_fields(batch);
    validate(batch);
    look_up(batch);
    smooth(batch);
    aggregate(batch);
    encode(batch);
  }
}

Housekeeping::Housekeeping()
    : watchdog_([this] { await_shutdown(); }), heartbeat_([this] { send_heartbeats(); }) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

Housekeeping::~Housekeeping() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  watchdog_.join();
  heartbeat_.join();
}

void Housekeeping::await_shutdown() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopping_; });
}

void Housekeeping::send_heartbeats() {
  for (;;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
    const std::scoped_lock lock(mutex_);
    if (stopping_) return;
  }
}
