#include "timeline/requests/adoption.hpp"

#include "timeline/requests/packed.hpp"

namespace skein::timeline {

bool Adoption::holds_back(Key process, const Request& request) {
  const SortKey name = {static_cast<int64_t>(process), static_cast<int64_t>(request.number)};
  parents_.add(process, name.second,
               {name, request.id, request.trace_high, request.trace_low, request.span});
  if (request.parent_id != 0 || request.parent_number == 0) return false;
  orphans_.add({name.first, static_cast<int64_t>(request.parent_number)}, pack(row_, request));
  return true;
}

void Adoption::drain(const std::function<void(const Request&)>& receive) {
  Arena arena;
  orphans_.read([&](SortKey name, std::string_view record) {
    arena.clear();
    auto request = unpack_request(record, arena);
    parents_.take_while([&](const Parent& each) { return each.name < name; }, [](const Parent&) {});
    const Parent* parent = parents_.peek();
    if (parent == nullptr || parent->name != name) return receive(request);
    request.parent_id = parent->id;
    if (request.parent_span == 0) {
      request.trace_high = parent->trace_high;
      request.trace_low = parent->trace_low;
      request.parent_span = parent->span;
    }
    receive(request);
  });
}

}  // namespace skein::timeline
