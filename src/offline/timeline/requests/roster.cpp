#include "timeline/requests/roster.hpp"

#include "base/bytes.hpp"
#include "live/activities.hpp"
#include "model/tokens.hpp"

namespace skein::timeline {
namespace {

constexpr int recent_bits = 14;
// A scheduler that runs ahead of its workers may have sent off a step for a request that then ends.
constexpr Nanos name_outlasts = 1'000'000'000;
// More than the tokens that a step guesses ahead. Of a request that is not traced, only this tells.
constexpr uint64_t least_prompt = 17;

size_t recent_place(uint64_t key) {
  return key * 0x9e3779b97f4a7c15 >> (64 - recent_bits);
}

// The first token is reported late if steps overlap, so a single token never counts as a prompt.
BatchMember::Work work_for(const Roster::Entry& request, uint64_t weight, Nanos start) {
  using enum BatchMember::Work;
  if (request.id == 0) return weight >= least_prompt ? prefill : decode;
  if (!request.generates) return other;
  const bool recomputes = start >= request.preempted.start && weight >= least_prompt;
  return (start < request.first_token && weight > 1) || recomputes ? prefill : decode;
}

}  // namespace

void Roster::add(const Request& request) {
  const Tokens tokens = Tokens::of(request);
  const Entry entry = {request.id,        request.thread,     request.number,
                       request.end(),     tokens.generates(), tokens.prompt.value_or(0),
                       tokens.span.start, tokens.preempted};
  new_entries_.add(static_cast<int64_t>(request.id), bytes_of(entry));
  if (request.caller_id.empty()) return;
  // The steps of an ensemble have their parent's id, which names the parent.
  if (request.parent_id != 0) return;
  const Name name = {live::caller_key(request.caller_id), request.start,
                     request.end() + name_outlasts, request.id};
  new_names_.add({static_cast<int64_t>(name.caller), name.from}, bytes_of(name));
}

void Roster::close() {
  recent_entries_.resize(size_t{1} << recent_bits);
  recent_names_.resize(size_t{1} << recent_bits);
  new_entries_.drain([&](int64_t /*id*/, std::string_view record) {
    entries_.add(ByteReader(record).plain<Entry>());
  });
  new_names_.drain([&](int64_t /*caller*/, std::string_view record) {
    const auto name = ByteReader(record).plain<Name>();
    if (names_.size() > 0 && names_[names_.size() - 1].caller == name.caller) {
      Name& earlier = names_.to_change(names_.size() - 1);
      earlier.until = std::min(earlier.until, name.from);
    }
    names_.add(name);
  });
}

const Roster::Entry& Roster::identify(BatchMember& member, Nanos batch_start) {
  if (recent_entries_.empty()) close();
  if (member.request_id == 0 && member.caller != 0)
    member.request_id = id_named(member.caller, batch_start);
  const Entry& request = entry_of(member.request_id);
  if (request.id != 0) member.number = request.number;
  member.work = work_for(request, member.weight, batch_start);
  return request;
}

EventId Roster::id_named(uint64_t caller, Nanos time) {
  Name& recent = recent_names_[recent_place(caller)];
  const auto fits = [&] {
    return recent.caller == caller && recent.from <= time && time < recent.until;
  };
  if (fits()) return recent.id;
  const SortKey wanted = {static_cast<int64_t>(caller), time};
  const size_t next = names_.partition_point([&](const Name& each) {
    return !(wanted < SortKey{static_cast<int64_t>(each.caller), each.from});
  });
  if (next > 0 && names_[next - 1].caller == caller) recent = names_[next - 1];
  return fits() ? recent.id : 0;
}

const Roster::Entry& Roster::entry_of(EventId id) {
  static constexpr Entry nobody;
  if (id == 0) return nobody;
  Entry& recent = recent_entries_[recent_place(id)];
  if (recent.id == id) return recent;
  const size_t place = entries_.partition_point(
      [&](const Entry& each) { return static_cast<int64_t>(each.id) < static_cast<int64_t>(id); });
  if (place == entries_.size() || entries_[place].id != id) return nobody;
  return recent = entries_[place];
}

}  // namespace skein::timeline
