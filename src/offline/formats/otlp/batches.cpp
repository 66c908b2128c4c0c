#include "formats/otlp/batches.hpp"

#include <utility>

namespace skein::otlp {
namespace {

constexpr std::string_view batch_size_key = "batch_size";

// Under each key, what the span itself stands for comes before the links that point at it.
struct Tie {
  uint64_t is_link = 0;
  EventId id = 0;    // of a request or batch
  int64_t size = 0;  // of a batch
  SortKey batch;     // where a link from a batch comes from
};

SortKey key_of(const auto& span) {
  return {static_cast<int64_t>(mix(span.trace_high, span.trace_low)),
          static_cast<int64_t>(span.id)};
}

}  // namespace

bool is_batch(const Span& span) {
  return span.name == "batch" && has(span, batch_size_key) && !span.links.empty();
}

void Batches::add(EventId batch, const Span& span) {
  constexpr int64_t largest = 32'768;
  // Rust's unsigned numbers arrive as texts.
  const int64_t size = std::atoll(text_of(span.attributes, batch_size_key).substr(0, 9).c_str());
  by_batch_.add(key_of(span), bytes_of(Tie{0, batch, std::min(size, largest)}));
  for (const SpanLink& link : span.links)
    by_member_.add(key_of(link), bytes_of(Tie{1, 0, 0, key_of(span)}));
}

void Batches::note(const Node& node) {
  // A batch is also linked to spans `waiting`, of the requests that it holds up.
  const bool is_served = node.role == Role::step && node.span.name == "infer";
  if (!is_served && node.role != Role::request) return;
  const EventId request = is_served ? node.owner->id : node.id;
  by_member_.add(key_of(node.span), bytes_of(Tie{0, request}));
  for (const SpanLink& link : node.span.links)
    by_batch_.add(key_of(link), bytes_of(Tie{1, request}));
}

void Batches::add_members_to(Import& import) {
  SortKey current;
  EventId request = 0;
  by_member_.read([&](SortKey span, std::string_view record) {
    const auto tie = ByteReader(record).plain<Tie>();
    if (std::exchange(current, span) != span) request = 0;
    if (tie.is_link == 0) request = tie.id;
    if (tie.is_link != 0 && request != 0) by_batch_.add(tie.batch, bytes_of(Tie{1, request}));
  });

  Tie batch;
  const auto add_missing_members = [&] {
    for (; batch.size > 0; --batch.size) import.add(BatchMember{batch.id, 0, 1});
    batch = {};
    request = 0;
  };
  by_batch_.read([&](SortKey span, std::string_view record) {
    const auto tie = ByteReader(record).plain<Tie>();
    if (std::exchange(current, span) != span) add_missing_members();
    if (tie.is_link == 0) {
      batch = tie;
    } else if (batch.id != 0 && std::exchange(request, tie.id) != tie.id) {
      import.add(BatchMember{batch.id, tie.id, 1});
      --batch.size;
    }
  });
  add_missing_members();
}

}  // namespace skein::otlp
