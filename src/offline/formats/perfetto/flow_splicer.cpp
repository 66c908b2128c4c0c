#include "formats/perfetto/flow_splicer.hpp"

#include <optional>
#include <protozero/pbf_writer.hpp>

#include "base/bytes.hpp"

namespace skein::perfetto {
namespace {

constexpr int64_t packet_place = 0;
constexpr int64_t flow_place = 1;

// Copies a spool from front to back, with changes on the way.
class Copier {
 public:
  Copier(const Spool& spool, Output& output) : spool_(spool), output_(output) {}

  void copy_to(uint64_t offset) {
    while (at_ < offset) {
      out_ += take(offset - at_);
      if (out_.size() >= piece_size) flush();
    }
  }

  // Copies the size that comes next, made larger. Returns what it was.
  size_t grow_size(size_t by) {
    std::string bytes;
    while (bytes.size() < FlowSplicer::size_width)
      bytes += take(FlowSplicer::size_width - bytes.size());
    const size_t size = ByteReader(bytes).varint();
    FlowSplicer::put_size(bytes.data(), size + by);
    out_ += bytes;
    return size;
  }

  void insert(std::string_view bytes) { out_ += bytes; }

  void flush() {
    output_.write(out_);
    out_.clear();
  }

 private:
  static constexpr size_t piece_size = size_t{256} << 10;

  std::string_view take(uint64_t at_most) {
    if (unread_.empty())
      unread_ = piece_ = spool_.read(at_, std::min<uint64_t>(piece_size, spool_.size() - at_));
    if (unread_.empty()) throw Malformed("a temporary file ends too early");
    const std::string_view taken = unread_.substr(0, at_most);
    unread_.remove_prefix(taken.size());
    at_ += taken.size();
    return taken;
  }

  const Spool& spool_;
  Output& output_;
  uint64_t at_ = 0;
  std::string piece_;
  std::string_view unread_;
  std::string out_;
};

}  // namespace

void FlowSplicer::put_size(char* out, size_t size) {
  for (size_t i = 0; i < size_width; ++i, size >>= 7)
    out[i] = static_cast<char>((size & 0x7f) | (i + 1 < size_width ? 0x80 : 0));
}

void FlowSplicer::write(std::string_view bytes) {
  if (is_holding_) return held_.append(bytes);
  output_->write(bytes);
  passed_on_ += bytes.size();
}

void FlowSplicer::leave_open(EventId id, OpenPacket packet) {
  is_holding_ = true;
  by_event_.add({static_cast<int64_t>(id), packet_place}, bytes_of(packet));
}

void FlowSplicer::add_flow(EventId id, uint32_t field, uint64_t flow) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_fixed64(field, flow);
  by_event_.add({static_cast<int64_t>(id), flow_place}, bytes);
}

// Each record is an OpenPacket, followed by all that is to be appended to it.
SpillSort FlowSplicer::insertions_by_place() {
  SpillSort by_place;
  std::string record;
  int64_t event = 0;
  const auto finish_event = [&] {
    if (record.size() > sizeof(OpenPacket))
      by_place.add(ByteReader(record).plain<int64_t>(), record);
    record.clear();
  };
  by_event_.read([&](SortKey key, std::string_view bytes) {
    if (std::exchange(event, key.first) != key.first || key.second == packet_place) finish_event();
    if (key.second == packet_place || !record.empty()) record += bytes;
  });
  finish_event();
  return by_place;
}

void FlowSplicer::commit() {
  Copier copier(held_, *output_);
  insertions_by_place().drain([&](int64_t /*place*/, std::string_view record) {
    const auto packet = ByteReader(record).plain<OpenPacket>();
    const std::string_view flows = record.substr(sizeof packet);
    copier.copy_to(packet.packet_size_at - passed_on_);
    copier.grow_size(flows.size());
    copier.copy_to(packet.event_size_at - passed_on_);
    const size_t size = copier.grow_size(flows.size());
    copier.copy_to(packet.event_size_at - passed_on_ + size_width + size);
    copier.insert(flows);
  });
  copier.copy_to(held_.size());
  copier.flush();
  output_->commit();
}

}  // namespace skein::perfetto
