#include "formats/nsight/stream_waits.hpp"

namespace skein::nsight {
namespace {

enum class StreamStep : uint8_t { operation, record, wait };

void add_step(SpillSort& steps, Correlation call, StreamStep step, Key queue, uint64_t id) {
  if (call != 0)
    steps.add({static_cast<int64_t>(call), static_cast<int64_t>(step)},
              bytes_of(std::array{queue, id}));
}

}  // namespace

void StreamWaits::add_operation(Correlation call, Key queue, EventId id) {
  add_step(steps_, call, StreamStep::operation, queue, id);
}

void StreamWaits::add_record(Correlation call, Key queue, int64_t event) {
  add_step(steps_, call, StreamStep::record, queue, event);
}

void StreamWaits::add_wait(Correlation call, Key queue, int64_t event) {
  add_step(steps_, call, StreamStep::wait, queue, event);
}

void StreamWaits::add_links_to(Import& import) {
  struct Stream {
    EventId last = 0;
    std::map<Key, EventId> awaited;  // by the other stream, whose later work implies its earlier
  };
  struct Record {
    Key process = 0;
    uint64_t event = 0;
    Key queue = 0;
    EventId after = 0;
  };
  std::unordered_map<Key, Stream> streams;
  // A program may make an event for each wait, and waits for it soon. So old ones are overwritten.
  std::vector<Record> records(steps_.size() > 0 ? 65'536 : 0);
  uint64_t unexplained = 0;
  steps_.read([&](SortKey key, std::string_view bytes) {
    const auto [queue, id] = ByteReader(bytes).plain<std::array<uint64_t, 2>>();
    const auto step = static_cast<StreamStep>(key.second);
    Stream& stream = streams[queue];
    if (step == StreamStep::operation) {
      for (const auto& [other, from] : stream.awaited) import.add(Link{from, id});
      stream = {id};
      return;
    }
    const Key process = import.catalog.queues.at(queue).process;
    Record& record = records[id % records.size()];
    if (step == StreamStep::record) {
      record = {process, id, queue, stream.last};
    } else if (record.process != process || record.event != id) {
      ++unexplained;
    } else if (record.after != 0 && record.queue != queue) {
      stream.awaited[record.queue] = record.after;
    }
  });
  import.findings.add("not_read", unexplained,
                      "Streams wait for events whose records the file lacks, so no link shows for "
                      "what. Profile with --cuda-event-trace=true.");
}

}  // namespace skein::nsight
