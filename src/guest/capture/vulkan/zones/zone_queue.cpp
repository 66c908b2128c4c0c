#include "capture/vulkan/zones/zone_queue.hpp"

#include <skein/skein.h>

#include <algorithm>

#include "capture/clock/host_clock.hpp"
#include "capture/vulkan/device.hpp"

namespace skein::vulkan::zones {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t closing_wait_ns = 2'000'000'000;

void report_lost(uint64_t count, const char* why) {
  skein_source_finding("gpu_zones_lost", count, why);
}

}  // namespace

ZoneQueue::ZoneQueue(Context& context, VkQueue queue, uint32_t family, std::string name)
    : context_(context),
      queue_(queue),
      family_(family),
      ledger_(context),
      name_(std::move(name)),
      number_(new_queue_number()),
      ticker_("skein-vulkan", 2ms, [this] {
        const bool expects_more = ledger_.settle();
        report_finished();
        return expects_more;
      }) {
  if (family < context.families.size()) {
    const VkQueueFamilyProperties& properties = context.families[family];
    has_timestamps_ = properties.timestampValidBits != 0;
    can_harvest_ = can_copy_queries(properties);
  }
  // On the layer's row for the queue, the zones lie over the operations that they hold.
  Device* in_layer = devices.find(context.driver.device);
  if (const Queue* row = in_layer != nullptr ? in_layer->find_queue(queue) : nullptr) {
    name_ = row->source().name;
    number_ = row->source().number;
    has_layers_name_ = true;
  }
  if (skein_detail_recording() && (can_submit() || !can_harvest_)) collect(VK_NULL_HANDLE);
}

void ZoneQueue::rename(std::string name) {
  const std::scoped_lock lock(name_mutex_);
  if (!has_layers_name_) name_ = std::move(name);
}

void ZoneQueue::record(VkCommandBuffer commands,
                       const std::function<void(VkCommandBuffer)>& recorder) {
  if (commands != VK_NULL_HANDLE) return recorder(commands);
  if (!helpers_) helpers_.emplace(context_.driver, queue_, family_);
  helpers_->submit(recorder);
}

skein_vulkan_zone ZoneQueue::begin(VkCommandBuffer commands, std::string name, uint32_t views) {
  const bool is_by_hand = commands == VK_NULL_HANDLE;
  if (!has_timestamps_ || (is_by_hand && !can_submit())) {
    report_lost(1,
                "A GPU zone was on a queue that has no timestamps, or that Skein was not given.");
    return {};
  }
  if (!ledger_.has_ready_queries()) {
    ledger_.settle();
    if (is_by_hand) collect(commands);
  }
  const std::optional<Ledger::QuerySlot> place = ledger_.add(std::move(name), views);
  if (!place) {
    report_lost(1,
                "No query was ready for a GPU zone; call collect() about once a frame. If the "
                "session opened after the queue was made, its first frame has none.");
    return {};
  }
  record(commands, [&](VkCommandBuffer target) {
    write_timestamp(context_.driver.vk, target, place->block, place->query);
  });
  return {place->block.pool, place->block.first + place->query + views};
}

void ZoneQueue::end(VkCommandBuffer commands, skein_vulkan_zone zone) {
  const auto stamp = [&](VkCommandBuffer target) {
    write_timestamp(context_.driver.vk, target, {zone.pool, zone.end_query}, 0);
  };
  if (commands == VK_NULL_HANDLE && can_harvest_) return submit_harvest(stamp);
  record(commands, stamp);
}

void ZoneQueue::collect(VkCommandBuffer commands) {
  if (!has_timestamps_) return;
  if (!can_harvest_) return collect_on_host();
  if (commands != VK_NULL_HANDLE) {
    ledger_.harvest(commands);
    ticker_.wake();
  } else if (can_submit()) {
    submit_harvest([](VkCommandBuffer) {});
  }
}

void ZoneQueue::submit_harvest(const std::function<void(VkCommandBuffer)>& first) {
  std::optional<uint64_t> harvest;
  record(VK_NULL_HANDLE, [&](VkCommandBuffer commands) {
    first(commands);
    // So that the copy finds the timestamps before it available.
    context_.driver.vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                          VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr,
                                          0, nullptr);
    harvest = ledger_.harvest(commands);
  });
  if (harvest) ledger_.trust(*harvest);
  ticker_.wake();
}

void ZoneQueue::collect_on_host() {
  if (!has_timestamps_ || !can_reset_on_host(context_.driver)) return;
  ledger_.read_on_host();
  ledger_.reset_on_host();
  report_finished();
}

// The zones of one look share one line, so they nest on the timeline as they did on the device.
void ZoneQueue::report_finished() {
  const std::vector<Ledger::Zone> zones = ledger_.take_finished();
  if (zones.empty()) return;
  const int64_t seen_ns = clock::host_now_ns();
  std::vector<uint64_t> timestamps;
  for (const Ledger::Zone& zone : zones) {
    timestamps.insert(timestamps.end(), {zone.start_ticks, zone.end_ticks});
  }
  context_.clock->calibrate();
  const int64_t earliest_ns = std::ranges::min(zones, {}, &Ledger::Zone::recorded_ns).recorded_ns;
  const clock::Mapping mapping = context_.clock->map(timestamps, earliest_ns, seen_ns, {});

  const std::scoped_lock lock(name_mutex_);
  const source::Queue queue{context_.source, name_.c_str(), number_};
  for (const Ledger::Zone& zone : zones) {
    const source::Work work{&queue, zone.name.c_str(), mapping(zone.start_ticks),
                            mapping(zone.end_ticks)};
    skein_source_gpu_range(&work, live::GpuRangeKind::zone);
  }
}

bool ZoneQueue::close() {
  ticker_.stop();
  if (!ticker_.is_in_own_process()) return false;
  const bool by_helper = can_submit() && can_harvest_;
  if (by_helper && ledger_.unread_zones() > 0) guarded([&] { collect(VK_NULL_HANDLE); });
  const bool is_idle = !helpers_ || helpers_->wait(closing_wait_ns);
  ledger_.settle();
  if (!by_helper && is_idle) ledger_.read_on_host();
  report_finished();
  report_lost(ledger_.unread_zones(),
              "GPU zones never ran to their end: their commands were not submitted, or the queue "
              "was stuck or lost.");
  return is_idle;
}

}  // namespace skein::vulkan::zones
