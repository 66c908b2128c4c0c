#include "capture/rocm/origins.hpp"

namespace skein::rocm {

Origins::Stream Origins::stream_of(uint64_t handle, bool is_per_thread) {
  constexpr uint64_t legacy = 1;      // hipStreamLegacy
  constexpr uint64_t per_thread = 2;  // hipStreamPerThread
  if (handle <= legacy && !is_per_thread) return 1;
  static constinit thread_local Stream own = 0;
  const std::scoped_lock lock(mutex_);
  Stream& stream = handle <= per_thread ? own : streams_[handle];
  if (stream == 0) stream = ++last_stream_;
  return stream;
}

// As rocprofv3 has them.
std::string Origins::name_of(Stream stream) const {
  const std::scoped_lock lock(mutex_);
  const auto named = names_.find(stream);
  return named != names_.end() ? named->second : "Stream " + std::to_string(stream - 1);
}

void Origins::name_stream(uint64_t handle, const char* name) {
  constexpr size_t max_names = 10'000;
  const Stream stream = stream_of(handle);
  const std::scoped_lock lock(mutex_);
  names_[stream] = name;
  if (names_.size() > max_names) names_.erase(names_.begin());
}

// The next stream at that address goes on in the same row, unless the row has a name. So a program
// that makes a stream for each request does not get a row for each.
void Origins::forget_stream(uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  const auto known = streams_.find(handle);
  if (known != streams_.end() && names_.contains(known->second)) streams_.erase(known);
}

void Origins::note(uint64_t correlation, Stream stream,
                   const std::optional<Collective>& collective) {
  if (calls_ == nullptr || collectives_ == nullptr) return;
  const std::scoped_lock lock(mutex_);
  const uint32_t number = collective ? ++last_collective_ : 0;
  if (collective) collectives_[number % max_collectives] = {number, *collective};
  calls_[correlation % max_calls] = {correlation, stream, number};
}

Origins::Origin Origins::of(uint64_t correlation) const {
  Origin origin;
  if (calls_ == nullptr || collectives_ == nullptr) return origin;
  {
    const std::scoped_lock lock(mutex_);
    const Call& call = calls_[correlation % max_calls];
    if (call.correlation != correlation) return origin;
    origin.stream = call.stream;
    const Numbered& kept = collectives_[call.collective % max_collectives];
    if (call.collective != 0 && kept.number == call.collective) origin.collective = kept.collective;
  }
  if (origin.stream != 0) origin.stream_name = name_of(origin.stream);
  return origin;
}

}  // namespace skein::rocm
