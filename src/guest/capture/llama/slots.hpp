// Follows llama-server's slots, each of which serves one request at a time, and reports those.
#pragma once

#include <skein/request.hpp>

#include <map>
#include <string>
#include <vector>

#include "capture/llama/api.hpp"
#include "capture/llama/arrivals.hpp"

namespace skein::llama {

// For one thread at a time. A slot goes by the number of its sequence.
class Slots {
 public:
  [[nodiscard]] bool is_idle() const { return busy_ == 0; }
  // By its first step, a server that tells of the ends of tasks has released each slot as it made
  // it, and one again for its task. An older one tells only of their starts.
  [[nodiscard]] bool sees_ends() const { return releases_ > slots_.size(); }

  // Its task ends, or the next one is about to begin.
  void release(int32_t sequence);
  // The cache loses these positions of it. A negative bound is none.
  void forget(int32_t sequence, int32_t from, int32_t to);
  // A request for several answers computes its prompt once, and then copies it to other slots.
  void fork(int32_t source, int32_t target);

  skein_id begin_step(const Batch& batch);
  // If the step was not computed, the server tries again with a smaller one.
  void end_step(bool is_computed);
  // The last step, but only once.
  skein_id take_unawaited_step();

  // A token is being chosen from the output at that place of the last step.
  void begin_sample(int32_t place);
  void end_sample();

  std::string model;
  Arrivals arrivals;

 private:
  struct Slot {
    enum class Stage : uint8_t { idle, prefill, prompted, decode };

    Stage stage = Stage::idle;
    Arrival arrival;  // its request is empty if it is not traced
    int64_t admitted_ns = 0;
    std::optional<int64_t> last_token_ns;
    uint32_t prompt_tokens = 0;
    int32_t next_position = 0;  // of an output that gives a new token
    Slot* parent = nullptr;     // whose first token is also this one's
  };
  // A slot's tokens in the last step, which lie together.
  struct Run {
    Slot* slot;
    int32_t first_place;
    int32_t first_position;
    uint32_t tokens;
    bool wants_output;  // of its last token
  };

  void admit(Slot& slot, const Run& run, const Batch& batch);
  void begin_computing(Slot& slot, uint32_t cached_tokens);
  void report_tokens();

  std::map<int32_t, Slot> slots_;
  size_t busy_ = 0;
  uint64_t releases_ = 0;
  int64_t idle_since_ns_ = 0;
  std::vector<Run> runs_;
  std::vector<skein_batch_member> members_;
  skein_id unawaited_step_ = 0;

  // With speculative decoding a step gives a slot several tokens, which are reported together.
  Slot* sampled_ = nullptr;
  uint32_t sampled_tokens_ = 0;
  int64_t sampled_ns_ = 0;
};

}  // namespace skein::llama
