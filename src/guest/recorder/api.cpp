// The functions of <skein/abi.h> that record events.
#include <skein/abi.h>

#include <optional>

#include "recorder/fibers.hpp"
#include "recorder/lane.hpp"
#include "recorder/payload.hpp"
#include "recorder/source.hpp"

namespace skein::recorder {
namespace {

using Purpose = Lane::Purpose;

// Calls record(lane, site number) unless the session is closed or paused, or leaves the site out.
skein_id at_site(skein_site* site, auto record) {
  const Lane::Entry lane(Purpose::event);
  if (!lane) return 0;
  const uint32_t number = lane->session().site_number(*site);
  return number == Session::site_filtered_out ? 0 : record(*lane, number);
}

skein_id record_event(live::Payload type, skein_site* site, skein_text name,
                      const skein_arg* args) {
  return at_site(site, [&](Lane& lane, uint32_t number) {
    return Payload(lane, type).event(*site, number, name).args(args).commit_event();
  });
}

uint64_t peer_and_tag(const source::Transfer& transfer) {
  return uint64_t{static_cast<uint32_t>(transfer.peer)} << 32 | static_cast<uint32_t>(transfer.tag);
}

Payload& put_transfer(Payload& payload, const source::Transfer& transfer) {
  return payload
      .numbers(std::array{static_cast<uint64_t>(transfer.role), peer_and_tag(transfer),
                          transfer.bytes, transfer.meeting_point})
      .text({transfer.communicator.data, transfer.communicator.size});
}

// For the quick way, if the communicator's name fits a word. The rest of that word is never read.
std::optional<std::array<uint64_t, 6>> words_of(const source::Transfer& transfer) {
  const auto [name, size] = transfer.communicator;
  uint64_t word = 0;
  if (size > sizeof word) return std::nullopt;
  for (size_t i = 0; i < size; ++i) word |= uint64_t{static_cast<uint8_t>(name[i])} << 8 * i;
  return std::array<uint64_t, 6>{static_cast<uint64_t>(transfer.role),
                                 peer_and_tag(transfer),
                                 transfer.bytes,
                                 transfer.meeting_point,
                                 size,
                                 word};
}

bool try_transfer_args(Lane& lane, skein_id zone, const source::Transfer& transfer) {
  const auto words = words_of(transfer);
  if (!words || !lane.has_joined() || lane.inherited(zone)) return false;
  std::array<uint64_t, 7> all = {zone};
  std::copy(words->begin(), words->end(), all.begin() + 1);
  return lane.try_record(live::Payload::transfer_args, all);
}

// Out of line, so that the quick way needs no stack frame.
[[gnu::noinline, gnu::cold]] skein_id begin_zone(skein_site* site) {
  return at_site(site, [&](Lane& lane, uint32_t number) {
    if (number != Session::site_not_in_table) return lane.begin(number);
    return Payload(lane, live::Payload::zone_begin).event(*site, number, {}).commit_event();
  });
}

[[gnu::noinline, gnu::cold]] void end_zone(skein_id zone) {
  if (zone == 0) return;
  if (const Lane::Entry lane{Purpose::detail}) lane->end(zone);
}

[[gnu::always_inline]] inline skein_id begin_zone_on(Lane& lane, skein_site* site) {
  skein_id zone = 0;
  return expect(lane.try_begin(*site, zone)) ? zone : begin_zone(site);
}

[[gnu::always_inline]] inline void end_zone_on(Lane& lane, skein_id zone) {
  if (!expect(lane.try_end(zone))) end_zone(zone);
}

[[gnu::noinline]] skein_id begin_zone_by_descriptor(skein_site* site) {
  return begin_zone_on(this_lane, site);
}

[[gnu::noinline]] void end_zone_by_descriptor(skein_id zone) {
  end_zone_on(this_lane, zone);
}

}  // namespace
}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

skein_id skein_zone_begin(skein_site* site) {
  return expect(lane_offset != 0) ? begin_zone_on(lane_at_offset(), site)
                                  : begin_zone_by_descriptor(site);
}

void skein_zone_end(skein_id zone) {
  return expect(lane_offset != 0) ? end_zone_on(lane_at_offset(), zone)
                                  : end_zone_by_descriptor(zone);
}

skein_id skein_zone_begin_named(skein_site* site, skein_text name, const skein_arg* args) {
  return record_event(live::Payload::zone_begin, site, name, args);
}

void skein_zone_args(skein_id zone, const skein_arg* args) {
  if (zone == 0) return;
  const Lane::Entry lane(Purpose::detail);
  if (!lane || lane->inherited(zone)) return;
  Payload(*lane, live::Payload::zone_args).number(zone).args(args).commit_detail();
}

void skein_zone_rename(skein_id zone, skein_text name) {
  if (zone == 0 || name.data == nullptr) return;
  const Lane::Entry lane(Purpose::detail);
  if (!lane || lane->inherited(zone)) return;
  Payload(*lane, live::Payload::zone_name)
      .number(zone)
      .text({name.data, name.size})
      .commit_detail();
}

skein_id skein_async_begin(skein_site* site, skein_text name, const skein_arg* args) {
  return record_event(live::Payload::async_begin, site, name, args);
}

void skein_async_end(skein_id zone) {
  if (zone == 0) return;
  const Lane::Entry lane(Purpose::detail);
  if (!lane || lane->session().predates(zone)) return;
  Payload(*lane, live::Payload::async_end)
      .number(lane->session().ticks())
      .number(zone)
      .commit_detail();
}

skein_id skein_mark(skein_site* site, skein_text name, const skein_arg* args) {
  return record_event(live::Payload::mark, site, name, args);
}

skein_id skein_message(skein_site* site, skein_text name, const skein_arg* args) {
  return record_event(live::Payload::message, site, name, args);
}

skein_id skein_frame(skein_site* site, skein_text name, const skein_arg* args) {
  return record_event(live::Payload::frame, site, name, args);
}

void skein_counter(skein_site* site, skein_text name, skein_arg number) {
  at_site(site, [&](Lane& lane, uint32_t site_number) {
    return Payload(lane, live::Payload::counter)
        .event(*site, site_number, name)
        .value(number)
        .commit_event();
  });
}

void skein_link(skein_id from, skein_id to) {
  if (from == 0 || to == 0) return;
  const Lane::Entry lane(Purpose::event);
  if (!lane || lane->session().predates(from) || lane->session().predates(to)) return;
  Payload(*lane, live::Payload::link).number(from).number(to).commit_event();
}

void skein_source_transfer_args(skein_id zone, const source::Transfer* transfer) {
  if (zone == 0 || try_transfer_args(calling_threads_lane(), zone, *transfer)) return;
  const Lane::Entry lane(Purpose::detail);
  if (!lane || lane->inherited(zone)) return;
  put_transfer(Payload(*lane, live::Payload::transfer_args).number(zone), *transfer)
      .commit_detail();
}

void skein_source_transfer_mark(skein_site* site, const source::Transfer* transfer) {
  const auto words = words_of(*transfer);
  if (words && calling_threads_lane().try_event(*site, live::Payload::transfer_mark, *words))
    return;
  at_site(site, [&](Lane& lane, uint32_t number) {
    return put_transfer(Payload(lane, live::Payload::transfer_mark).event(*site, number, {}),
                        *transfer)
        .commit_event();
  });
}

void skein_thread_name(skein_text name) {
  if (name.data == nullptr) return;
  const OutsideFiber on_own_track;
  Lane::name_this_thread({name.data, name.size});
}
