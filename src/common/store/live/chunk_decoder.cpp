#include "store/live/chunk_decoder.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "store/live/memory_decoder.hpp"
#include "store/live/payload_decoder.hpp"
#include "store/live/request_decoder.hpp"

namespace skein::store {
namespace {

struct Piece {
  live::Payload type;
  bool first;
  bool last;
  std::string_view bytes;
  size_t words;
};

Piece parse_piece(std::span<const uint64_t> words) {
  const uint32_t operand = live::operand_of(words[0]);
  const uint64_t size = live::amount_of(words[0]);
  const uint64_t length = 1 + (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
  if (length > words.size()) throw Malformed("a record overruns its chunk");
  return {static_cast<live::Payload>(operand & 0xff),
          (operand & live::first_piece) != 0,
          (operand & live::last_piece) != 0,
          {reinterpret_cast<const char*>(words.data() + 1), size},
          length};
}

// Decodes a payload that goes on in the next chunks. False if its rest is yet to be written.
bool decode_split(const ThreadContext& context, const Piece& first,
                  std::span<const ChunkView> chunks) {
  std::string bytes(first.bytes);
  for (size_t i = 1; i < chunks.size() && chunks[i].sequence == chunks[0].sequence + i; ++i) {
    const ChunkView& chunk = chunks[i];
    if (chunk.words.empty() && !chunk.sealed) return false;
    // Something else follows: the thread ran out of chunks, and has counted the record as dropped.
    if (chunk.words.empty() || live::form_of(chunk.words[0]) != live::Form::piece) return true;
    const Piece piece = parse_piece(chunk.words);
    if (piece.first) return true;

    bytes += piece.bytes;
    if (bytes.size() > live::max_payload_size) throw Malformed("a record is too long");
    if (piece.last) {
      decode_payload(context, first.type, chunk.first_id, bytes);
      return true;
    }
  }
  return false;
}

// False if the piece must wait.
bool decode_piece(const ThreadContext& context, std::span<const ChunkView> chunks) {
  Checkpoint& at = context.state.at;
  const std::span<const uint64_t> rest = chunks[0].words.subspan(at.word);
  size_t taken = take_plain_activities(context, rest);
  if (taken == 0) taken = take_plain_heap_calls(context, rest);
  if (taken != 0) {
    at.word += static_cast<uint32_t>(taken);
    return true;
  }
  const Piece piece = parse_piece(rest);
  if (context.is_in_crew && changes_shared_state(piece.type)) return false;
  if (piece.first && piece.last) {
    decode_payload(context, piece.type, at.next_id, piece.bytes);
  } else if (piece.first && !decode_split(context, piece, chunks)) {
    return false;
  }
  // Later pieces were decoded along with the first.
  if (piece.last && live::takes_id(piece.type)) ++at.next_id;
  at.word += static_cast<uint32_t>(piece.words);
  return true;
}

void decode_word(const ThreadContext& context, uint64_t word) {
  Checkpoint& at = context.state.at;
  if (live::form_of(word) == live::Form::era) {
    at.era_ticks = live::amount_of(word) << 32;
    return;
  }
  const Nanos time = context.advance_to(at.era_ticks + live::amount_of(word));
  if (live::form_of(word) == live::Form::begin) {
    context.zones.begin(at.next_id++, context.builder.site_index(live::operand_of(word)), time);
  } else {
    context.zones.end(at.next_id - live::operand_of(word), time);
  }
}

// Decodes one-word records up to the next piece.
void decode_words(const ThreadContext& context, const ChunkView& chunk) {
  Checkpoint& at = context.state.at;
  while (at.word < chunk.words.size()) {
    const std::span<const uint64_t> rest = chunk.words.subspan(at.word);
    if (live::form_of(rest[0]) == live::Form::piece) return;
    const TickMap::Line* line = context.clock.line_from(at.era_ticks + live::amount_of(rest[0]));
    const size_t taken = line == nullptr ? 0 : context.zones.take_plain(rest, *line, at);
    if (taken == 0) decode_word(context, rest[0]);
    at.word += static_cast<uint32_t>(std::max<size_t>(taken, 1));
  }
}

}  // namespace

void decode_chunk(const ThreadContext& context, std::span<const ChunkView> chunks) {
  Checkpoint& at = context.state.at;
  const ChunkView& chunk = chunks[0];
  if (at.word == 0) {
    at.next_id = chunk.first_id;
    at.era_ticks = chunk.base_ticks >> 32 << 32;
  }
  try {
    do {
      decode_words(context, chunk);
    } while (at.word < chunk.words.size() && decode_piece(context, chunks));
  } catch (const Malformed& problem) {
    context.builder.findings.add("buffers_overwritten", 1,
                                 std::string("The rest of a live buffer was skipped at ") +
                                     problem.what() +
                                     "; the program may be writing through a wild pointer.");
    at.word = live::chunk_words;
  }
}

}  // namespace skein::store
