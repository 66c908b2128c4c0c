// The functions of <skein/abi.h> that record events.
#include <skein/abi.h>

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

Payload& put_transfer(Payload& payload, const source::Transfer& transfer) {
  const uint64_t peer_and_tag =
      uint64_t{static_cast<uint32_t>(transfer.peer)} << 32 | static_cast<uint32_t>(transfer.tag);
  return payload
      .numbers(std::array{static_cast<uint64_t>(transfer.role), peer_and_tag, transfer.bytes,
                          transfer.meeting_point})
      .text({transfer.communicator.data, transfer.communicator.size});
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
  if (zone == 0) return;
  const Lane::Entry lane(Purpose::detail);
  if (!lane || lane->inherited(zone)) return;
  put_transfer(Payload(*lane, live::Payload::transfer_args).number(zone), *transfer)
      .commit_detail();
}

void skein_source_transfer_mark(skein_site* site, const source::Transfer* transfer) {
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
