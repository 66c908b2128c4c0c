#include "store/sink.hpp"

#include <set>

#include "model/references.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"

namespace skein::store {
namespace {

class StoreSink final : public Sink {
 public:
  explicit StoreSink(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  void begin(const Catalog& catalog) override {
    catalog_ = &catalog;
    output_->write(file_header());
    // All of them once, also those that no event refers to.
    write_entities(catalog.processes, block_.processes);
    write_entities(catalog.threads, block_.threads);
    write_entities(catalog.devices, block_.devices);
    write_entities(catalog.queues, block_.queues);
    write_entities(catalog.definitions, block_.definitions);
    write_entities(catalog.code.modules, block_.modules);
    write_entities(catalog.code.frames, block_.frames);
    write_entities(catalog.code.stacks, block_.stacks);
    if (block_.row_count() > 0) write_block(TraceState::open);
  }

  void write(const Parcel& parcel) override {
    // The rows alone are copied; their texts stay in the caller's parcel.
    Parcel::tables(block_) = Parcel::tables(parcel);
    block_.sites = parcel.sites;
    block_.runs = parcel.runs;
    block_.zones = parcel.zones;
    block_.zone_args = parcel.zone_args;
    forget_inferred_batches();
    if (block_.row_count() == 0) return;
    restate_entities();
    write_block(TraceState::open);
  }

  void finish(Findings& findings) override {
    block_.findings = findings.all();
    std::erase_if(block_.findings, [](const Finding& finding) { return finding.derived; });
    write_block(TraceState::closed);
    output_->commit();
  }

 private:
  template <class Entity>
  void write_entities(const EntityTable<Entity>& entities, std::vector<Entity>& rows) {
    for (const Entity& entity : entities) {
      rows.push_back(entity);
      if (block_.is_full()) write_block(TraceState::open);
    }
  }

  // They are found anew by each reading, which may have a recording to join them to.
  void forget_inferred_batches() {
    std::set<EventId> inferred;
    std::erase_if(block_.request_batches, [&](const RequestBatch& batch) {
      return batch.inferred && inferred.insert(batch.id).second;
    });
    std::erase_if(block_.batch_members,
                  [&](const BatchMember& member) { return inferred.contains(member.batch_id); });
  }

  // Each block can be read without any other.
  void restate_entities() {
    std::set<Key> threads;
    std::set<Key> queues;
    std::set<Key> devices;
    std::set<Key> processes;
    for_each_reference(
        block_, [&](Key key) { threads.insert(key); }, [&](Key key) { queues.insert(key); },
        [&](Key key) { devices.insert(key); }, [&](Key key) { processes.insert(key); });
    for (const Key key : threads) {
      processes.insert(block_.threads.emplace_back(catalog_->threads.at(key)).process);
    }
    for (const Key key : queues) {
      const Queue& queue = block_.queues.emplace_back(catalog_->queues.at(key));
      processes.insert(queue.process);
      devices.insert(queue.device);
    }
    for (const Key key : devices) block_.devices.push_back(catalog_->devices.at(key));
    for (const Key key : processes) block_.processes.push_back(catalog_->processes.at(key));
  }

  void write_block(TraceState state) {
    block_.info = {catalog_->info};
    block_.info[0].state = state;
    output_->write(encoder_.encode(block_));
    block_.clear();
  }

  std::unique_ptr<Output> output_;
  const Catalog* catalog_ = nullptr;
  BlockEncoder encoder_;
  Parcel block_;
};

}  // namespace

std::unique_ptr<Sink> make_sink(std::unique_ptr<Output> output) {
  return std::make_unique<StoreSink>(std::move(output));
}

}  // namespace skein::store
