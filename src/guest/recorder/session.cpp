#include "recorder/session.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "live/categories.hpp"
#include "live/records.hpp"
#include "live/requests.hpp"
#include "recorder/guards.hpp"

namespace skein::recorder {
namespace {

// Over all sessions of this process, so that nothing kept from one is taken for the next one's.
std::atomic<uint32_t> last_serial;
std::atomic<uint32_t> highest_producer;

void raise_to(std::atomic<uint32_t>& value, uint32_t floor) {
  uint32_t seen = value.load();
  while (seen < floor && !value.compare_exchange_weak(seen, floor)) {
  }
}

// Enough for the file to grow, unless that would take up the program's own address space.
uint32_t chunks_to_map(uint64_t file_size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur / 16 >= live::mapping_size)
    return live::max_chunks;
  const uint64_t present =
      (std::max(file_size, live::chunk_offset(0)) - live::chunk_offset(0)) / sizeof(live::Chunk);
  return static_cast<uint32_t>(std::min<uint64_t>(present, live::max_chunks));
}

// The descriptor is closed at once: the program may close or reuse any that it does not know.
live::Buffers* map_buffers(const char* path, uint32_t& chunks) {
  const int descriptor = ::open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  struct stat status {};
  void* mapping = MAP_FAILED;
  if (fstat(descriptor, &status) == 0 && status.st_size >= off_t{sizeof(live::Greeting)}) {
    chunks = chunks_to_map(status.st_size);
    mapping = mmap(nullptr, live::chunk_offset(chunks), PROT_READ | PROT_WRITE, MAP_SHARED,
                   descriptor, 0);
  }
  close(descriptor);
  if (mapping == MAP_FAILED) return nullptr;
  madvise(mapping, live::chunk_offset(chunks), MADV_DONTDUMP);
  // Otherwise the first touch of each table reads ahead, and zeroes megabytes that stay unused.
  madvise(mapping, live::chunk_offset(chunks), MADV_RANDOM);
  return static_cast<live::Buffers*>(mapping);
}

bool can_join(live::Header& header, uint64_t session_id) {
  live::Greeting& greeting = header.greeting;
  if (greeting.magic != live::magic || greeting.session_id != session_id) return false;
  if (greeting.version != live::layout_version) {
    ++greeting.other_versions;
    return false;
  }
  return !header.gate.is_closed();
}

std::string_view or_empty(const char* string) {
  return string == nullptr ? "" : string;
}

}  // namespace

Session* Session::open(const char* address, bool is_own) {
  char* colon = nullptr;
  const uint64_t session_id = std::strtoull(address, &colon, 16);
  if (*colon != ':') return nullptr;
  uint32_t chunks = 0;
  live::Buffers* buffers = map_buffers(colon + 1, chunks);
  if (buffers == nullptr) return nullptr;

  // Not malloc, which may be the very thing that is traced.
  void* memory = MAP_FAILED;
  if (can_join(buffers->header, session_id)) {
    memory =
        mmap(nullptr, sizeof(Session), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  if (memory == MAP_FAILED) {
    munmap(buffers, live::chunk_offset(chunks));
    return nullptr;
  }
  return new (memory) Session(buffers, chunks, is_own);
}

Session::Session(live::Buffers* buffers, uint32_t mapped_chunks, bool is_own)
    : buffers_(buffers),
      mapped_chunks_(mapped_chunks),
      is_own_(is_own),
      tick_source_(buffers->header.tick_source),
      site_stamp_(2 * ++last_serial),
      first_producer_(highest_producer + 1) {
  raise_to(header().last_producer, highest_producer);
}

void Session::release() {
  if (references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  munmap(buffers_, live::chunk_offset(mapped_chunks_));
  munmap(this, sizeof(Session));
}

uint32_t Session::site_number(skein_site& site) const {
  const live::Halves state = live::halves_of(__atomic_load_n(&site.state, __ATOMIC_ACQUIRE));
  if (state.upper == site_stamp_) return live::operand_of(state.lower);
  if (state.upper == site_stamp_ + 1) return state.lower;

  const auto& filter = header().categories;
  const bool wanted = live::category_passes({filter.data(), strnlen(filter.data(), filter.size())},
                                            or_empty(site.category));
  const uint32_t number = wanted ? buffers_->sites.intern(text_of(site)) : site_filtered_out;
  const bool is_in_table = number != site_filtered_out && number != site_not_in_table;
  __atomic_store_n(&site.state,
                   is_in_table
                       ? uint64_t{site_stamp_} << 32 | live::make_tag(live::Form::begin, number)
                       : uint64_t{site_stamp_ + 1} << 32 | number,
                   __ATOMIC_RELEASE);
  return number;
}

uint32_t Session::new_producer() const {
  const uint32_t producer = ++header().last_producer;
  raise_to(highest_producer, producer);
  return producer;
}

bool Session::predates(skein_id id) const {
  return id >> live::producer_shift < first_producer_;
}

Session::Taken Session::take_chunk() {
  const KeepErrno keep_errno;
  live::Header& shared = header();
  uint64_t waiting_since = 0;
  const auto waited = [&] { return waiting_since == 0 ? 0 : ticks() - waiting_since; };
  while (true) {
    const uint32_t rings = shared.progress.rings();
    const uint32_t count = std::min(shared.chunk_count.load(), mapped_chunks_);
    if (const std::optional<uint32_t> index = buffers_->chunk_pool.take(count)) {
      prefault(*index);
      // The pool fills from the bottom, so the index tells how much is waiting to be collected.
      if (*index % live::chunks_per_ring == live::chunks_per_ring - 1 || *index > count / 4 * 3) {
        shared.doorbell.ring();
      }
      return {index, waited()};
    }
    // The pool grows only when living threads hold its chunks, so these would never be freed.
    const bool is_outgrown = shared.chunk_count > mapped_chunks_;
    if (is_outgrown || !worth_waiting()) return {std::nullopt, waited()};
    if (waiting_since == 0) waiting_since = ticks();
    shared.doorbell.ring();
    shared.progress.wait(rings, live::heartbeat_timeout_ns / 20);
  }
}

bool Session::worth_waiting() const {
  const live::Header& shared = header();
  return !shared.do_not_wait && !shared.gate.is_closed() && live::collector_is_at_work(shared);
}

// One call in place of a fault in the middle of some zone for each page. A kernel before 5.14
// refuses it, and then the faults do the work.
void Session::prefault(uint32_t chunk) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which older headers lack
  if (prefaulted_[chunk].exchange(true, std::memory_order_relaxed)) return;
  madvise(&live::chunk_at(*buffers_, chunk), sizeof(live::Chunk), populate_write);
}

void Session::forget_prefaulted() {
  for (std::atomic<bool>& chunk : prefaulted_) chunk.store(false, std::memory_order_relaxed);
}

live::SiteText text_of(const skein_site& site) {
  return {
      {or_empty(site.name), or_empty(site.category), or_empty(site.function), or_empty(site.file)},
      site.line};
}

}  // namespace skein::recorder
