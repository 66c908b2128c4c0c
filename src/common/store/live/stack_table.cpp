#include "store/live/stack_table.hpp"

#include <map>
#include <utility>

#include "base/text.hpp"

namespace skein::store {
namespace {

Key key_of(uint64_t first, uint64_t second) {
  return live::stirred(live::stirred(0, first), second) | 1;
}

std::string_view name_of_no_code(live::CodeAddress place) {
  if (place.offset == live::in_kernel.offset) return "(kernel)";
  if (place.offset == live::not_sampled.offset) return unsampled_function;
  if (place.offset == live::collecting_garbage.offset) return collecting_function;
  return place.offset == live::callers_unknown.offset ? unknown_callers : "(generated code)";
}

}  // namespace

void StackTable::add_module(std::string_view build_id, std::string_view path) {
  const Key key = live::module_key(build_id, path);
  if (known_.modules.contains(key)) return;
  known_.modules.state(
      parcel_.modules.emplace_back(Module{key, std::string(path), hexadecimal(build_id)}));
}

StackId StackTable::add_stack(std::span<const live::CodeAddress> places, Key key) {
  if (places.empty()) return {};
  std::vector<live::CodeAddress> inner;
  if (const uint32_t kept = frames_kept(); kept != 0 && places.size() > kept) {
    findings_.add("stacks_shortened", 1,
                  "There are so many distinct call stacks that later ones keep only their inner "
                  "frames.");
    inner.assign(places.begin(), places.begin() + kept);
    inner.push_back(live::callers_unknown);
    places = inner;
  }
  chain_.resize(places.size());
  for (size_t i = places.size(), caller = 0; i-- > 0; caller = chain_[i].key) {
    const Key frame = key_of(places[i].module, places[i].offset);
    chain_[i] = {key_of(caller, frame), frame, caller};
  }
  if (key != 0) chain_[0].key = key;

  const auto first_known = std::ranges::find_if(
      chain_, [&](const Stack& stack) { return known_.stacks.contains(stack.key); });
  const size_t new_count = first_known - chain_.begin();
  if (new_count > 0 && known_.stacks.size() + new_count > max_stacks) {
    findings_.add("too_many_stacks", 1,
                  "The tree of call stacks is full, and new ones show as (stack not stored); "
                  "record a shorter run, or with --heap-sample.");
  } else {
    for (size_t i = 0; i < new_count; ++i) {
      add_frame(chain_[i].frame, places[i]);
      known_.stacks.state(parcel_.stacks.emplace_back(chain_[i]));
    }
  }
  return StackId{chain_[0].key};
}

uint32_t StackTable::frames_kept() const {
  const size_t percent = known_.stacks.size() * 100 / max_stacks;
  if (percent < 50) return 0;
  if (percent < 65) return 24;
  if (percent < 80) return 12;
  return percent < 90 ? 6 : 3;
}

void StackTable::add_frame(Key key, live::CodeAddress place) {
  if (known_.frames.contains(key)) return;
  Frame frame = {key, place.module, place.offset};
  if (place.module == 0) {
    frame = {.key = key, .function = std::string(name_of_no_code(place))};
  } else {
    unnamed_.push_back(key);
  }
  name(frame);
}

std::vector<StackTable::Unnamed> StackTable::take_unnamed() {
  std::map<Key, std::vector<Frame>> by_module;
  // Another thread may have recorded the module, and not been decoded yet.
  std::erase_if(unnamed_, [&](Key key) {
    const Frame& frame = known_.frames.at(key);
    if (!known_.modules.contains(frame.module)) return false;
    by_module[frame.module].push_back(frame);
    return true;
  });
  std::vector<Unnamed> all;
  all.reserve(by_module.size());
  for (auto& [key, frames] : by_module) all.push_back({known_.modules.at(key), std::move(frames)});
  return all;
}

void StackTable::name(const Frame& frame) {
  known_.frames.state(parcel_.frames.emplace_back(frame));
}

void StackTable::name_generated(uint64_t number, Frame names) {
  names.key = key_of(0, live::generated_code(number).offset);
  const Frame* known = known_.frames.find(names.key);
  if (known == nullptr ? known_.frames.size() < max_stacks
                       : Frame::fields(*known) != Frame::fields(std::as_const(names))) {
    name(names);
  }
}

void StackTable::name_python_line(uint64_t number, Frame names, uint32_t first_line) {
  if (first_line != 0 && qualify) names.function = qualify(names, first_line);
  names.language = Language::python;
  name_generated(number, std::move(names));
}

void StackTable::restate(const std::function<void()>& make_room) {
  const auto each = [&](const auto& entities, auto& rows) {
    for (const auto& entity : entities) {
      rows.push_back(entity);
      make_room();
    }
  };
  each(known_.modules, parcel_.modules);
  each(known_.frames, parcel_.frames);
  each(known_.stacks, parcel_.stacks);
}

}  // namespace skein::store
