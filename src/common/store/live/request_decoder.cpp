#include "store/live/request_decoder.hpp"

#include "base/bytes.hpp"
#include "live/activities.hpp"
#include "model/tokens.hpp"
#include "store/live/tensor_text.hpp"

namespace skein::store {
namespace {

void name(RequestActivity& activity, uint64_t word, Parcel& parcel) {
  const uint64_t which = static_cast<uint32_t>(word);
  // Most activities with a count are of one token, which goes without saying.
  if (const uint64_t counted = word >> live::token_count_shift; counted != 0 && counted != 2) {
    const std::array<Arg, 1> count = {{{tokens_key, counted - 1}}};
    activity.args = parcel.keep(count);
  }
  static constexpr auto names = std::apply(
      [](auto... each) { return std::array{std::string_view(each)...}; }, live::activity_names);
  if (which == live::request_released || which == live::request_cancelled) {
    activity.kind = which == live::request_released ? ActivityKind::release : ActivityKind::cancel;
  } else {
    activity.name = which < names.size() ? names[which] : "CUSTOM_ACTIVITY";
  }
}

// Fields are read in braced lists or separate statements, which fix the order of evaluation.
class RequestDecoder {
 public:
  RequestDecoder(const ThreadContext& context, std::string_view bytes)
      : context_(context), parcel_(context.builder.parcel), reader_(bytes) {}

  void read_request(EventId id) {
    Request request = {.thread = context_.state.thread.key, .start = time(), .unfinished = true};
    const EventId described = number();
    request.id = described != 0 ? described : id;
    request.number = number();
    request.parent_id = number();
    request.parent_number = number();
    request.version = static_cast<int64_t>(number());
    for (uint64_t* part :
         {&request.trace_high, &request.trace_low, &request.span, &request.parent_span}) {
      *part = number();
    }
    // Shared with the request before, it is stored without being hashed.
    const std::string_view model = text();
    const bool is_repeated = !parcel_.requests.empty() && parcel_.requests.back().model == model;
    request.model = is_repeated ? parcel_.requests.back().model : parcel_.keep(model);
    request.caller_id = parcel_.keep(text());
    parcel_.requests.push_back(request);
  }

  void read_activity() {
    RequestActivity activity = head();
    if (!reader_.at_end() && !take_given_time(activity)) return;
    if (!reader_.at_end()) activity.name = parcel_.keep(text());
    parcel_.request_activities.push_back(activity);
  }

  void read_tensor() {
    RequestActivity activity = head();
    activity.kind = ActivityKind::tensor;
    const std::string_view tensor = text();
    const uint64_t type = number();
    const uint64_t bytes = number();
    const uint64_t memory = number();
    const auto device = static_cast<int64_t>(number());
    const std::string shape = tensor_text(int64_element, text());
    const std::string_view contents = text();
    const std::string data = tensor_text(type, contents);
    const std::array<Arg, 8> args = {{{"name", tensor},
                                      {"dtype", element_name(type)},
                                      {"shape", shape},
                                      {"bytes", bytes},
                                      {"memory", memory_name(memory)},
                                      {"device", device},
                                      {"data", data},
                                      {"truncated", true}}};
    const size_t absent = contents.size() < bytes ? 0 : 1;
    activity.args = parcel_.keep(Args(args).first(args.size() - (contents.empty() ? 2 : absent)));
    parcel_.request_activities.push_back(activity);
  }

  void read_batch(EventId id) {
    const Nanos start = time();
    parcel_.request_batches.push_back({id, context_.state.thread.key, parcel_.keep(text()), start});
    while (!reader_.at_end()) {
      BatchMember member = {id, number(), number()};
      if ((member.weight & live::member_is_named) != 0)
        member = {id, 0, member.weight & ~live::member_is_named, member.request_id};
      parcel_.batch_members.push_back(member);
    }
  }

  void read_scope() {
    BatchScope& scope = parcel_.batch_scopes.emplace_back(BatchScope{number(), number()});
    // A program may bring a libskein that does not give it.
    if (!reader_.at_end()) scope.cpu = static_cast<Nanos>(number());
  }

 private:
  uint64_t number() { return reader_.plain<uint64_t>(); }
  std::string_view text() { return reader_.take(number()); }
  Nanos time() { return context_.advance_to(number()); }

  RequestActivity head() {
    RequestActivity activity = {.time = time()};
    activity.request_id = number();
    name(activity, number(), parcel_);
    return activity;
  }

  // A time of another clock, or in other units, would stretch the trace over years.
  bool take_given_time(RequestActivity& activity) {
    constexpr Nanos second = 1'000'000'000;
    const auto given = static_cast<Nanos>(number());
    const Nanos earliest = context_.process.process.start - 60 * second;
    if (given > std::max<Nanos>(earliest, 0) && given < activity.time + second) {
      activity.time = given;
      return true;
    }
    context_.builder.findings.add("bad_time", 1,
                                  "Activities were given times in the future, or long before the "
                                  "recording, and were left out; "
                                  "give nanoseconds of std::chrono::steady_clock.");
    return false;
  }

  const ThreadContext& context_;
  Parcel& parcel_;
  ByteReader reader_;
};

}  // namespace

size_t take_plain_activities(const ThreadContext& context, std::span<const uint64_t> words) {
  constexpr size_t size = 4;
  size_t taken = 0;
  for (; taken + size <= words.size() &&
         words[taken] == live::plain_word(live::Payload::activity, size - 1);
       taken += size) {
    RequestActivity& activity = context.builder.parcel.request_activities.emplace_back();
    activity.time = context.advance_to(words[taken + 1]);
    activity.request_id = words[taken + 2];
    name(activity, words[taken + 3], context.builder.parcel);
  }
  return taken;
}

[[gnu::flatten]] void decode_request_payload(const ThreadContext& context, live::Payload type,
                                             EventId id, std::string_view bytes) {
  RequestDecoder decoder(context, bytes);
  if (type == live::Payload::activity) return decoder.read_activity();
  if (type == live::Payload::request) return decoder.read_request(id);
  if (type == live::Payload::tensor) return decoder.read_tensor();
  if (type == live::Payload::batch) return decoder.read_batch(id);
  decoder.read_scope();
}

}  // namespace skein::store
