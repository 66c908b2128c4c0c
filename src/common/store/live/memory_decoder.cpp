#include "store/live/memory_decoder.hpp"

#include "base/bytes.hpp"

namespace skein::store {
namespace {

using enum live::Payload;

constexpr size_t numbers_of_block = 5;
constexpr size_t numbers_of_free = 2;

constexpr bool is_free(live::Payload type) {
  return type == heap_free || type == heap_doubtful_free;
}

void add_call(const ThreadContext& context, live::Payload type, const uint64_t* numbers) {
  // Copied, since the compiler would clear a new one with an instruction that is slow to start.
  static constinit Allocation blank = {.pool = heap_pool};
  Allocation& call = context.builder.parcel.allocations.emplace_back(blank);
  call.thread = context.state.thread.key;
  call.start = context.advance_to(numbers[0]);
  call.address = numbers[1];
  if (is_free(type)) {
    call.kind = AllocationKind::free;
    call.may_be_unmatched = type == heap_doubtful_free;
    call.has_later_block = (call.address & live::later_block_bit) != 0;
    call.address &= ~live::later_block_bit;
    return;
  }
  call.kind = type == heap_resize ? AllocationKind::reallocate : AllocationKind::allocate;
  call.bytes = numbers[2];
  call.stack = StackId{numbers[3]};
  call.weight = numbers[4];
}

}  // namespace

void decode_memory_payload(const ThreadContext& context, live::Payload type,
                           std::string_view bytes) {
  ByteReader reader(bytes);
  const auto number = [&] { return reader.plain<uint64_t>(); };
  if (type == module) {
    const std::string_view build_id = reader.take(number());
    context.builder.stacks.add_module(build_id, reader.take(number()));
  } else if (type == python_line) {
    const auto [key, line, first_line] = reader.plain<std::array<uint64_t, 3>>();
    Frame names = {.function = std::string(reader.take(number())),
                   .file = std::string(reader.take(number())),
                   .line = static_cast<uint32_t>(line)};
    context.builder.stacks.name_python_line(key, std::move(names),
                                            static_cast<uint32_t>(first_line));
  } else if (type == stack) {
    const Key key = number();
    std::vector<live::CodeAddress> places;
    places.reserve(reader.bytes_left() / sizeof(live::CodeAddress));
    while (!reader.at_end()) places.push_back(reader.plain<live::CodeAddress>());
    context.builder.stacks.add_stack(places, key);
  } else {
    std::array<uint64_t, numbers_of_block> numbers{};
    std::generate_n(numbers.begin(), is_free(type) ? numbers_of_free : numbers_of_block, number);
    add_call(context, type, numbers.data());
  }
}

size_t take_plain_heap_calls(const ThreadContext& context, std::span<const uint64_t> words) {
  size_t taken = 0;
  while (taken < words.size()) {
    const auto type = static_cast<live::Payload>(live::operand_of(words[taken]) & 0xff);
    const size_t numbers = is_free(type) ? numbers_of_free : numbers_of_block;
    if (type < heap_allocate || type > heap_doubtful_free ||
        words[taken] != live::plain_word(type, numbers) || taken + numbers >= words.size()) {
      break;
    }
    add_call(context, type, &words[taken + 1]);
    taken += 1 + numbers;
  }
  return taken;
}

}  // namespace skein::store
