#include "formats/ctf/streams.hpp"

#include <cerrno>
#include <cstdio>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace skein::ctf {

Streams::Reordered::Waiting& Streams::Reordered::at(size_t place) {
  place += first_;
  return ring_[place < ring_.size() ? place : place - ring_.size()];
}

void Streams::Reordered::add(const Timed& record) {
  if (ring_.size() == 1) return stream_.add(record);
  if (count_ == ring_.size()) write_first();  // an earlier write has failed
  size_t place = count_++;
  for (; place > 0 && at(place - 1).time > record.time; --place)
    std::swap(at(place), at(place - 1));
  Waiting& waiting = at(place);
  waiting.time = record.time;
  waiting.discarded = record.discarded;
  waiting.bytes = record.bytes;
  if (count_ == ring_.size()) write_first();
}

void Streams::Reordered::flush() {
  while (count_ > 0) write_first();
  stream_.flush();
}

void Streams::Reordered::write_first() {
  constexpr size_t max_kept_bytes = 1024;
  Waiting& first = at(0);
  stream_.add({first.time, first.discarded, first.bytes});
  if (first.bytes.size() > max_kept_bytes) std::string().swap(first.bytes);
  first_ = first_ + 1 == ring_.size() ? 0 : first_ + 1;
  --count_;
}

Streams::Streams(std::string folder, std::string prefix, Framing framing, size_t queue_size)
    : folder_(std::move(folder)),
      prefix_(std::move(prefix)),
      framing_(framing),
      queue_size_(queue_size) {}

void Streams::add(const Timed& record) {
  if (last_used_ != nullptr && last_used_->earliest_time() <= record.time)
    return last_used_->add(record);
  if (Reordered* stream = stream_for(record.time)) return stream->add(record);
  late_.add(static_cast<int64_t>(record.time),
            std::string(bytes_of(record.discarded)).append(record.bytes));
}

void Streams::flush() {
  for (Reordered& stream : open_) stream.flush();
  if (late_written_ == late_.size()) return;
  rewrite("late", [&](Stream& stream) {
    late_.read([&](SortKey key, std::string_view record) {
      stream.add({static_cast<uint64_t>(key.first), ByteReader(record).plain<uint64_t>(),
                  record.substr(sizeof(uint64_t))});
    });
  });
  late_written_ = late_.size();
}

void Streams::rewrite(std::string_view name, const std::function<void(Stream&)>& fill) const {
  const std::string file = prefix_ + "_" + std::string(name);
  const std::string draft = folder_ + "/." + file;  // readers skip hidden files
  const std::string path = folder_ + "/" + file;
  Stream stream(draft, framing_);
  fill(stream);
  stream.flush();
  if (std::rename(draft.c_str(), path.c_str()) != 0) throw file_error("write", path, errno);
}

void Streams::remove_old_files() const {
  const std::string stem = folder_ + "/" + prefix_ + "_";
  for (size_t i = 0; i < max_open; ++i) std::remove((stem + std::to_string(i)).c_str());
  std::remove((stem + "late").c_str());
}

// Of those that can take it, the one that has come furthest: the others stay open for older times.
Streams::Reordered* Streams::stream_for(uint64_t time) {
  Reordered* best = nullptr;
  for (Reordered& stream : open_) {
    if (stream.earliest_time() > time) continue;
    if (best == nullptr || stream.earliest_time() > best->earliest_time()) best = &stream;
  }
  if (best == nullptr && open_.size() < max_open) {
    const std::string path = folder_ + "/" + prefix_ + "_" + std::to_string(open_.size());
    best = &open_.emplace_back(Stream(path, framing_, worker_ ? &*worker_ : nullptr), queue_size_);
  }
  if (best != nullptr) last_used_ = best;
  return best;
}

}  // namespace skein::ctf
