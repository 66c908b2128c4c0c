// A thread's way into the live buffers.
#pragma once

#include <skein/abi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "live/layout.hpp"
#include "live/records.hpp"
#include "recorder/process.hpp"

namespace skein::recorder {

struct Fiber;

// Used by its own thread alone, but that includes signal handlers: all that follows `Entry` below
// may be called only while one is held.
class Lane {
 public:
  // The whole cost of a plain zone. They fail, having changed nothing, whenever anything is out of
  // the ordinary; the caller then takes the general way.
  bool try_begin(const skein_site& site, skein_id& zone);
  bool try_end(skein_id zone);
  // The same for a payload that is only numbers, and takes no id.
  template <size_t count>
  bool try_record(live::Payload type, const std::array<uint64_t, count>& numbers);
  // The same for an event without a name of its own, whose numbers follow its time and site.
  template <size_t count>
  bool try_event(const skein_site& site, live::Payload type,
                 const std::array<uint64_t, count>& numbers);
  // If so, session() is the open one, and this thread may look at it without an Entry.
  [[nodiscard]] bool has_joined() const {
    return session_ != nullptr && epoch_ == epoch_now_->load(std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_recording() const { return has_joined() && gate_->is_open(); }
  // Whether the process may hold memory from before it joined: it was forked, or opened the
  // session.
  [[nodiscard]] bool has_past() const { return has_past_; }

  // What an Entry is for.
  enum class Purpose {
    event,   // something new: not while the session is paused
    detail,  // completes an earlier event, or describes the thread
    gpu,     // a source's late report, which may be of work from before a pause
  };

  // Holds the calling thread's lane for one record. False if there is nothing to record into.
  class Entry {
   public:
    explicit Entry(Purpose purpose);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    explicit operator bool() const { return ready_; }
    Lane& operator*() const { return lane_; }
    Lane* operator->() const { return &lane_; }

   private:
    Lane& lane_;
    bool held_ = false;
    bool ready_ = false;
  };

  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] live::ThreadSlot& slot() const { return *slot_; }

  // Zero if the zone was dropped.
  skein_id begin(uint32_t site_number);
  void end(skein_id zone);
  // Whether the zone began in an earlier session, or in the parent, whose zone it remains.
  [[nodiscard]] bool inherited(skein_id zone) const {
    return zone >> live::producer_shift <= inherited_producers_;
  }

  // For Payload: the free words of the chunk, which are none while events are being dropped.
  [[nodiscard]] std::span<uint64_t> room() const;
  void commit(size_t words) const;
  // Moves on to a fresh chunk, first committing `words` if there is one to be had.
  bool next_chunk(size_t words = 0);
  skein_id take_id() { return next_id_++; }
  void count_dropped();
  void count_dropped_gpu_op(int64_t start_ns, int64_t end_ns);

  // Requests that this thread has counted ahead, and may pass over. See sampling.cpp.
  struct Tickets {
    uint64_t series = 0;
    uint32_t left = 0;
    uint32_t used = 0;
  } tickets;
  std::atomic<uint64_t> readable_stack = 0;  // see ReadableStack

  // A fiber has a lane too, which it lends to the thread that runs it: the two trade tracks, so a
  // zone never has to ask whether it is in a fiber. These three need no Entry.
  Fiber* fiber = nullptr;
  // False in a signal handler that has interrupted a record, and once the thread has ended.
  bool trade_tracks(Lane& other);
  // Ends the track of a lane that no thread uses, and makes it that of a new fiber.
  void become_fiber(std::string_view name);

  // Works with or without a session.
  static void name_this_thread(std::string_view name);
  void note_kernel_name() const;
  // As the process exits. Later events are still recorded.
  void note_exit(int status);

 private:
  static constexpr uint64_t no_epoch = UINT64_MAX;
  // The tail of a chunk is kept for ending open zones when no further chunk can be had.
  static constexpr uint32_t usable_words = live::chunk_words - 256;

  static constexpr std::atomic<uint64_t> never_changes = 0;

  void mark_busy(const void* frame);
  void mark_idle();
  [[nodiscard]] bool was_abandoned(const void* frame) const;

  [[nodiscard]] bool is_quick() const;
  template <bool prefetches = false>
  bool put_word(uint32_t tag, live::Halves ticks);
  // The same, in whatever era.
  bool put_word(live::Form form, uint64_t operand, uint64_t ticks);

  template <size_t count>
  bool put_numbers(live::Payload type, const std::array<uint64_t, count>& numbers);

  bool prepare(Purpose purpose);
  void join();
  void leave();
  void watch_for_exit();
  bool take_slot(const Membership& membership);

  void describe_thread(std::string_view name);

  // The frame that is writing a record, or null. A signal handler that finds one keeps out.
  std::atomic<const void*> busy_ = nullptr;
  // The epoch for which try_begin() and try_end() may use the members below.
  uint64_t quick_epoch_ = no_epoch;
  const std::atomic<uint64_t>* epoch_now_ = &never_changes;
  const live::Gate* gate_ = nullptr;
  live::ChunkHeader* chunk_ = nullptr;
  uint64_t* words_ = nullptr;
  uint32_t era_ = 0;
  uint32_t site_stamp_ = 0;
  skein_id next_id_ = 0;

  Session* session_ = nullptr;
  live::ThreadSlot* slot_ = nullptr;
  uint64_t epoch_ = no_epoch;
  uint64_t birth_epoch_ = 0;
  uint64_t next_sequence_ = 0;
  uint32_t inherited_producers_ = 0;
  bool chunk_is_spent_ = true;  // or there is none
  bool has_past_ = false;
  bool is_fibers_ = false;
  uint8_t exit_rounds_left_ = 3;  // of the thread's destructors; the C library makes four
  bool dropping_ = false;
  bool dropping_gpu_ops_ = false;
  std::array<char, 64> name_{};
};

// Constant-initialised and never destroyed, so it works in static constructors and destructors.
extern constinit thread_local Lane this_lane;

// Lays the quick way out as one straight line: a jump that is taken costs as much as four tests.
[[gnu::always_inline]] inline bool expect(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 1) != 0;
}

// Where the lane lies from the thread pointer, if that is the same in every thread; otherwise 0.
// Calling the TLS descriptor instead is a third of what a zone adds to reading the counter.
[[gnu::visibility("hidden")]] extern intptr_t lane_offset;

inline Lane& lane_at_offset() {
  return *reinterpret_cast<Lane*>(static_cast<char*>(__builtin_thread_pointer()) + lane_offset);
}

Lane& lane_by_descriptor();

inline Lane& calling_threads_lane() {
  return expect(lane_offset != 0) ? lane_at_offset() : lane_by_descriptor();
}

inline void Lane::mark_busy(const void* frame) {
  busy_.store(frame, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

inline void Lane::mark_idle() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  busy_.store(nullptr, std::memory_order_relaxed);
}

template <bool prefetches>
inline bool Lane::put_word(uint32_t tag, live::Halves ticks) {
  live::ChunkHeader& chunk = *chunk_;
  const uint64_t used = chunk.used.load(std::memory_order_relaxed);
  if (!expect(ticks.upper == era_) || !expect(used < usable_words)) return false;
  char* const word = reinterpret_cast<char*>(words_ + used);
  // The collector's core read these lines last, and fetching one back takes several zones' time.
  if (prefetches) __builtin_prefetch(word + 1024, 1);
  std::memcpy(word, &tag, sizeof tag);
  std::memcpy(word + sizeof tag, &ticks.lower, sizeof ticks.lower);
  chunk.used.store(static_cast<uint32_t>(used + 1), std::memory_order_release);
  return true;
}

inline bool Lane::is_quick() const {
  return expect(quick_epoch_ == epoch_now_->load(std::memory_order_relaxed));
}

[[gnu::always_inline]] inline bool Lane::try_begin(const skein_site& site, skein_id& zone) {
  if (!expect(busy_.load(std::memory_order_relaxed) == nullptr)) return false;
  mark_busy(__builtin_dwarf_cfa());
  const live::Halves state = live::halves_of(__atomic_load_n(&site.state, __ATOMIC_ACQUIRE));
  const bool done = is_quick() && expect(state.upper == site_stamp_) && expect(gate_->is_open()) &&
                    put_word<true>(state.lower, live::cycle_counter_halves());
  if (expect(done)) zone = next_id_++;
  mark_idle();
  return done;
}

[[gnu::always_inline]] inline bool Lane::try_end(skein_id zone) {
  if (!expect(busy_.load(std::memory_order_relaxed) == nullptr)) return false;
  mark_busy(__builtin_dwarf_cfa());
  const uint64_t age = next_id_ - zone;
  const bool done = is_quick() && expect(age < live::operand_limit) &&
                    put_word(live::make_tag(live::Form::end, age), live::cycle_counter_halves());
  mark_idle();
  return done;
}

template <size_t count>
[[gnu::always_inline]] inline bool Lane::put_numbers(live::Payload type,
                                                     const std::array<uint64_t, count>& numbers) {
  constexpr uint32_t size = 1 + count;
  const uint32_t used = chunk_->used.load(std::memory_order_relaxed);
  if (!expect(used + size <= usable_words)) return false;
  uint64_t* const words = words_ + used;
  __builtin_prefetch(words + 128, 1);
  words[0] = live::plain_word(type, count);
#pragma GCC unroll 10
  for (size_t i = 0; i < count; ++i) words[1 + i] = numbers[i];
  chunk_->used.store(used + size, std::memory_order_release);
  return true;
}

template <size_t count>
[[gnu::always_inline]] inline bool Lane::try_record(live::Payload type,
                                                    const std::array<uint64_t, count>& numbers) {
  if (!expect(busy_.load(std::memory_order_relaxed) == nullptr)) return false;
  mark_busy(__builtin_dwarf_cfa());
  const bool done = is_quick() && put_numbers(type, numbers);
  mark_idle();
  return done;
}

template <size_t count>
[[gnu::always_inline]] inline bool Lane::try_event(const skein_site& site, live::Payload type,
                                                   const std::array<uint64_t, count>& numbers) {
  if (!expect(busy_.load(std::memory_order_relaxed) == nullptr)) return false;
  mark_busy(__builtin_dwarf_cfa());
  const live::Halves state = live::halves_of(__atomic_load_n(&site.state, __ATOMIC_ACQUIRE));
  bool done = is_quick() && expect(state.upper == site_stamp_) && expect(gate_->is_open());
  if (expect(done)) {
    std::array<uint64_t, 3 + count> all = {live::cycle_counter(), live::operand_of(state.lower), 0};
    std::copy(numbers.begin(), numbers.end(), all.begin() + 3);
    done = put_numbers(type, all);
  }
  if (expect(done)) ++next_id_;
  mark_idle();
  return done;
}

}  // namespace skein::recorder
