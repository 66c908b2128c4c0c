#include "recorder/lane.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <tuple>
#include <utility>

#include "recorder/family.hpp"
#include "recorder/fibers.hpp"
#include "recorder/guards.hpp"
#include "recorder/payload.hpp"

namespace skein::recorder {

constinit thread_local Lane this_lane;
intptr_t lane_offset = 0;

// A call, so that no vector register is live: glibc before 2.40 may clobber them when a thread
// first touches the TLS of a library that came in through dlopen.
[[gnu::noinline]] Lane& lane_by_descriptor() {
  return this_lane;
}

namespace {

// Whatever lies between the thread pointer and libc's errno is part of the static TLS block.
[[gnu::constructor]] void find_lane_offset() {
  const auto offset_of = [](const void* place) {
    return reinterpret_cast<intptr_t>(place) -
           reinterpret_cast<intptr_t>(__builtin_thread_pointer());
  };
  const intptr_t lane = offset_of(&this_lane);
  const intptr_t libc = offset_of(&errno);
  if ((libc < lane && lane < 0) || (0 < lane && lane < libc)) lane_offset = lane;
}

// The lane's thread is the only writer, so no locked instruction is needed.
template <class T>
void put(std::atomic<T>& cell, T value) {
  cell.store(value, std::memory_order_release);
}

}  // namespace

Lane::Entry::Entry(Purpose purpose) : lane_(calling_threads_lane()) {
  if (lane_.busy_.load(std::memory_order_relaxed) != nullptr) {
    if (!lane_.was_abandoned(__builtin_dwarf_cfa())) {
      if (lane_.slot_ != nullptr && lane_.epoch_ == current_epoch() && lane_.gate_->is_open()) {
        ++(purpose == Purpose::detail ? lane_.slot_->lost_details : lane_.slot_->interrupted);
      }
      return;
    }
    // The record may or may not have taken its id. A fresh chunk states the next one.
    ++lane_.next_id_;
    lane_.chunk_is_spent_ = true;
    lane_.quick_epoch_ = no_epoch;
  }
  lane_.mark_busy(__builtin_dwarf_cfa());
  held_ = true;
  ready_ = lane_.prepare(purpose);
}

Lane::Entry::~Entry() {
  if (!held_) return;
  // The C library frees some memory after the last destructor, and nothing would end the slot then.
  if (lane_.exit_rounds_left_ == 0) {
    const Uninterrupted while_leaving;
    lane_.leave();
  }
  lane_.mark_idle();
}

// A handler that left by siglongjmp never lets the interrupted record finish. A handler that is
// still running lies on the alternate stack, or below that record by the size of a signal frame.
bool Lane::was_abandoned(const void* frame) const {
  constexpr uintptr_t smallest_signal_frame = 768;
  if (reinterpret_cast<uintptr_t>(frame) + smallest_signal_frame <
      reinterpret_cast<uintptr_t>(busy_.load(std::memory_order_relaxed))) {
    return false;
  }
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  return (stack.ss_flags & SS_ONSTACK) == 0;
}

bool Lane::prepare(Purpose purpose) {
  if (epoch_ != current_epoch()) join();
  if (session_ == nullptr) return false;

  if (gate_->is_closed()) {
    const Uninterrupted uninterrupted;
    close_session(session_);
    leave();
    return false;
  }
  if (!gate_->is_open() && purpose == Purpose::event) return false;
  if (slot_ == nullptr && purpose != Purpose::detail) ++session_->header().dropped_without_slot;
  return slot_ != nullptr;
}

void Lane::join() {
  Membership membership{};
  {
    const Uninterrupted uninterrupted;
    leave();
    membership = join_session();
    epoch_ = membership.epoch == 0 ? no_epoch : membership.epoch;
    birth_epoch_ = fork_page.load()->birth_epoch;
    session_ = membership.session;
    if (session_ == nullptr) return;
    gate_ = &session_->header().gate;
    epoch_now_ = &fork_page.load()->epoch;
    site_stamp_ = session_->site_stamp();
    inherited_producers_ = membership.inherited_producers;
    has_past_ = membership.was_forked || session_->is_own();
    watch_for_exit();
    if (!take_slot(membership)) return;
  }
  if (membership.first_to_join) describe_family(*this, membership);
  if (name_[0] != '\0') describe_thread(name_.data());
}

// The lane outlasts the thread's other destructors, which may record, and often free memory.
void Lane::watch_for_exit() {
  static pthread_key_t exit_hook;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_key_create(&exit_hook, [](void* own) {
      Lane& lane = *static_cast<Lane*>(own);
      skein_fiber_leave();
      if (--lane.exit_rounds_left_ != 0) return lane.watch_for_exit();
      const Uninterrupted while_leaving;
      lane.leave();
    });
  });
  if (exit_rounds_left_ != 0) pthread_setspecific(exit_hook, this);
}

void Lane::leave() {
  // After a fork the slot and the chunk are the parent's.
  if (slot_ != nullptr && birth_epoch_ == fork_page.load()->birth_epoch) {
    if (chunk_ != nullptr) put(chunk_->state, live::ChunkState::sealed);
    note_kernel_name();
    slot_->end_ticks = session_->ticks();
    put(slot_->state, live::SlotState::exited);
  }
  if (session_ != nullptr) std::exchange(session_, nullptr)->release();
  slot_ = nullptr;
  chunk_ = nullptr;
  epoch_ = quick_epoch_ = no_epoch;
  next_sequence_ = 0;
  chunk_is_spent_ = true;
  dropping_ = dropping_gpu_ops_ = false;
}

bool Lane::take_slot(const Membership& membership) {
  live::Buffers& buffers = session_->buffers();
  const std::optional<uint32_t> index = buffers.thread_pool.take();
  if (!index) return false;
  slot_ = &buffers.threads[*index];
  slot_->thread = session_->new_producer();
  slot_->process = membership.process;
  slot_->pid = membership.pid;
  slot_->tid = is_fibers_ ? tid_of_fiber(slot_->thread) : static_cast<int32_t>(syscall(SYS_gettid));
  slot_->pid_namespace = membership.pid_namespace;
  slot_->start_ticks = session_->ticks();
  note_kernel_name();
  put(slot_->state, live::SlotState::running);
  next_id_ = uint64_t{slot_->thread} << live::producer_shift | 1;
  return true;
}

void Lane::note_kernel_name() const {
  std::array<uint64_t, 2> name{};
  prctl(PR_GET_NAME, name.data());
  put(slot_->name[0], name[0]);
  put(slot_->name[1], name[1]);
}

void Lane::describe_thread(std::string_view name) {
  Payload(*this, live::Payload::thread_name).text(name).commit_detail();
}

void Lane::name_this_thread(std::string_view name) {
  Lane& lane = calling_threads_lane();
  if (__atomic_load_n(&skein_session_open, __ATOMIC_RELAXED) != 0) {
    if (const Entry entry{Purpose::detail}) lane.describe_thread(name);
  }
  lane.name_ = {};
  std::copy_n(name.data(), std::min(name.size(), lane.name_.size() - 1), lane.name_.data());
}

bool Lane::trade_tracks(Lane& other) {
  const bool is_busy = busy_.load(std::memory_order_relaxed) != nullptr;
  if (is_busy || exit_rounds_left_ == 0) return false;
  mark_busy(__builtin_dwarf_cfa());
  const auto track_of = [](Lane& l) {
    return std::tie(l.quick_epoch_, l.epoch_now_, l.gate_, l.chunk_, l.words_, l.era_,
                    l.site_stamp_, l.next_id_, l.session_, l.slot_, l.epoch_, l.birth_epoch_,
                    l.next_sequence_, l.inherited_producers_, l.chunk_is_spent_, l.has_past_,
                    l.is_fibers_, l.dropping_, l.dropping_gpu_ops_, l.name_);
  };
  auto own = track_of(*this);
  auto others = track_of(other);
  own.swap(others);
  mark_idle();
  return true;
}

void Lane::become_fiber(std::string_view name) {
  if (session_ != nullptr) {
    const Uninterrupted while_leaving;
    leave();
  }
  is_fibers_ = true;
  name_ = {};
  std::copy_n(name.data(), std::min(name.size(), name_.size() - 1), name_.data());
}

void Lane::note_exit(int status) {
  // A vfork child has its parent's lane.
  if (slot_->pid != getpid()) return;
  note_kernel_name();
  Payload(*this, live::Payload::process_exit)
      .number(session_->ticks())
      .number(status & 0xff)
      .commit_detail();
}

bool Lane::put_word(live::Form form, uint64_t operand, uint64_t ticks) {
  const live::Halves halves = live::halves_of(ticks);
  if (room().size() < 2) return false;
  if (halves.upper != era_) {
    room()[0] = live::make_word(live::Form::era, 0, halves.upper);
    commit(1);
    era_ = halves.upper;
  }
  return put_word(live::make_tag(form, operand), halves);
}

skein_id Lane::begin(uint32_t site_number) {
  while (!put_word(live::Form::begin, site_number, session_->ticks())) {
    if (!next_chunk()) {
      count_dropped();
      return 0;
    }
  }
  return take_id();
}

void Lane::end(skein_id zone) {
  if (inherited(zone)) return;
  const uint64_t ticks = session_->ticks();
  const uint64_t age = next_id_ - zone;
  if (age < live::operand_limit && put_word(live::Form::end, age, ticks)) return;
  if (Payload(*this, live::Payload::zone_end).number(ticks).number(zone).commit()) return;

  const std::array<uint64_t, 3> record = {live::plain_word(live::Payload::zone_end, 2), ticks,
                                          zone};
  if (chunk_ == nullptr || chunk_->used + record.size() > live::chunk_words) {
    ++slot_->lost_details;
    return;
  }
  std::copy(record.begin(), record.end(), words_ + chunk_->used);
  commit(record.size());
}

std::span<uint64_t> Lane::room() const {
  if (chunk_is_spent_) return {};
  const uint32_t used = std::min(chunk_->used.load(std::memory_order_relaxed), usable_words);
  return {words_ + used, usable_words - used};
}

void Lane::commit(size_t words) const {
  put(chunk_->used, static_cast<uint32_t>(chunk_->used.load(std::memory_order_relaxed) + words));
}

bool Lane::next_chunk(size_t words) {
  // From here until a chunk is found everything is dropped, so that a gap is one stretch.
  chunk_is_spent_ = true;
  quick_epoch_ = no_epoch;
  const Session::Taken taken = session_->take_chunk();
  if (!taken.index) {
    // The wait belongs to the gap that follows it.
    if (taken.waited_ticks != 0 && !std::exchange(dropping_, true)) {
      put(slot_->loss.first_ticks, session_->ticks() - taken.waited_ticks);
    }
    return false;
  }

  const Uninterrupted uninterrupted;
  if (chunk_ != nullptr) {
    commit(words);
    put(chunk_->state, live::ChunkState::sealed);
  }
  if (static_cast<uint32_t>(next_id_) > UINT32_MAX - 2 * live::chunk_words) {
    next_id_ = uint64_t{session_->new_producer()} << live::producer_shift | 1;
  }
  note_kernel_name();

  live::Buffers& buffers = session_->buffers();
  chunk_ = &buffers.chunk_headers[*taken.index];
  words_ = live::chunk_at(buffers, *taken.index).data();

  // The collector has already ordered this after the chunk's last owner, but in another process,
  // where ThreadSanitizer cannot see it.
  static_cast<void>(chunk_->state.load(std::memory_order_acquire));
  chunk_->used.store(0, std::memory_order_relaxed);
  chunk_->thread = slot_->thread;
  chunk_->sequence = next_sequence_++;
  chunk_->first_id = next_id_;
  chunk_->base_ticks = session_->ticks();
  era_ = live::halves_of(chunk_->base_ticks).upper;
  chunk_->waited_ticks = taken.waited_ticks;
  chunk_->loss = live::snapshot_of(slot_->loss);
  put(chunk_->state, live::ChunkState::open);

  chunk_is_spent_ = dropping_ = dropping_gpu_ops_ = false;
  if (buffers.header.tick_source == live::TickSource::cycle_counter) quick_epoch_ = epoch_;
  return true;
}

void Lane::count_dropped() {
  // The session closed while the thread waited for a chunk, so the event lies past its end.
  if (gate_->is_closed()) return;
  auto& loss = slot_->loss;
  const uint64_t ticks = session_->ticks();
  if (!std::exchange(dropping_, true)) put(loss.first_ticks, ticks);
  put(loss.last_ticks, ticks);
  put(loss.events, loss.events + 1);
}

void Lane::count_dropped_gpu_op(int64_t start_ns, int64_t end_ns) {
  auto& loss = slot_->loss;
  const bool first = !std::exchange(dropping_gpu_ops_, true);
  put(loss.gpu_start_ns, first ? start_ns : std::min(start_ns, loss.gpu_start_ns.load()));
  put(loss.gpu_end_ns, first ? end_ns : std::max(end_ns, loss.gpu_end_ns.load()));
  put(loss.gpu_ops, loss.gpu_ops + 1);
}

}  // namespace skein::recorder
