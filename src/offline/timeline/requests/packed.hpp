// A request or a batch with its rows and derived members, as one record of a sort. A server has a
// row for each token in both, so those take only a few bytes each.
#pragma once

#include "model/requests.hpp"
#include "model/row_codec.hpp"

namespace skein::timeline {

// The rows of one request or one batch, whose id they lose. So do members what is derived.
void put_rows(RowWriter& writer, std::span<const RequestActivity> activities);
void put_rows(RowWriter& writer, std::span<const BatchMember> members);
// They lie in the arena, and their texts in the reader's bytes.
std::span<RequestActivity> get_activities(RowReader& reader, Arena& arena, EventId request);
std::span<BatchMember> get_members(RowReader& reader, Arena& arena, EventId batch);

// Valid until the writer is used again.
std::string_view pack(RowWriter& writer, Request request);
std::string_view pack(RowWriter& writer, RequestBatch batch);

// All that they refer to goes to the arena. A batch leaves its members to be completed.
Request unpack_request(std::string_view record, Arena& arena);
std::pair<RequestBatch, std::span<BatchMember>> unpack_batch(std::string_view record, Arena& arena);

}  // namespace skein::timeline
