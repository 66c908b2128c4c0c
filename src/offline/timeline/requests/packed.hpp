// A request or a batch with its rows and derived members, as one record of a sort.
#pragma once

#include "model/requests.hpp"
#include "model/row_codec.hpp"

namespace skein::timeline {

inline auto derived_of(Request& request) {
  return std::tie(request.own_gpu, request.gpu, request.in_children, request.batches);
}
inline auto derived_of(RequestBatch& batch) {
  return std::tie(batch.inferred, batch.gpu, batch.operations);
}
inline auto derived_of(BatchMember& member) {
  return std::tie(member.number, member.gpu);
}
inline auto derived_of(RequestActivity& /*activity*/) {
  return std::tie();
}

inline auto& rows_of(Request& request) {
  return request.activities;
}
inline auto& rows_of(RequestBatch& batch) {
  return batch.members;
}

// Valid until the writer is used again.
std::string_view pack(RowWriter& writer, auto whole) {
  const auto put = [&](auto event) {
    writer.event(event);
    for_each(derived_of(event), [&](const auto& field) { put_field(writer, field); });
  };
  writer.clear();
  put(whole);
  writer.small(rows_of(whole).size());
  for (const auto& row : rows_of(whole)) put(row);
  return writer.bytes();
}

// All that it refers to goes to the arena.
template <class Whole>
Whole unpack(std::string_view record, Arena& arena) {
  RowReader reader(arena.copy(record));
  const auto get = [&]<class Event>(Event& event) {
    event = reader.event<Event>(arena);
    for_each(derived_of(event), [&](auto& field) { get_field(reader, arena, field); });
  };
  Whole whole;
  get(whole);
  using Row = typename std::remove_reference_t<decltype(rows_of(whole))>::value_type;
  const std::span<Row> rows = arena.make<Row>(reader.small());
  for (Row& row : rows) get(row);
  rows_of(whole) = rows;
  return whole;
}

}  // namespace skein::timeline
