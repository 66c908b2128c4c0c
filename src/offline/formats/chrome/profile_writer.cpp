#include "formats/chrome/profile_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/chrome/event.hpp"

namespace skein::chrome {
namespace {

constexpr uint64_t root_node = 1;

Event profile_event(TextBuffer& out, std::string_view name, uint64_t profile, Row row, Nanos time) {
  return Event(out, 'P')
      .name(name)
      .category("disabled-by-default-v8.cpu_profiler")
      .member("id", fmt::format("{:#x}", profile))
      .row(row)
      .time(time);
}

}  // namespace

uint64_t ProfileWriter::number_of(StackId stack) {
  if (stack == StackId{}) return 0;
  uint64_t& number = numbers_[stack];
  if (number != 0) return number;
  CallStacks::Frames frames = code_.frames_of(stack);
  std::ranges::reverse(frames);
  number = root_node;
  for (const Frame* frame : frames) {
    const auto [place, is_new] = children_.try_emplace({number, frame}, nodes_.size());
    if (is_new) nodes_.push_back({number, frame});
    number = place->second;
  }
  return number;
}

void ProfileWriter::add(Row row, Nanos time, const CpuSample& sample) {
  constexpr size_t chunk_size = 100;
  if (row.pid != row_.pid || row.tid != row_.tid) begin_profile(row);
  chunk_.push_back({time,
                    std::max<Nanos>(sample.period, 0),
                    sample.count,
                    number_of(sample.stack),
                    {sample.cycles, sample.instructions, sample.cache_misses}});
  if (chunk_.size() == chunk_size) write_chunk();
}

void ProfileWriter::begin_profile(Row row) {
  write_chunk();
  row_ = row;
  microseconds_ = 0;
  profile_event(out_, "Profile", ++profile_, row, 0);
  out_ += R"(,"args":{"data":{"startTime":0}}})";
}

void ProfileWriter::write_chunk() {
  if (chunk_.empty()) return;
  const auto write_list = [&](std::string_view start, auto&& write_one) {
    out_ += start;
    for (const Sample& sample : chunk_) {
      if (&sample != chunk_.data()) out_ += ',';
      write_one(sample);
    }
    out_ += ']';
  };
  profile_event(out_, "ProfileChunk", profile_, row_, chunk_.back().time);
  out_ += R"(,"args":{"data":{"cpuProfile":{"nodes":[)";
  write_new_nodes();
  write_list(R"(],"samples":[)",
             [&](const Sample& each) { append_number(out_, std::max(each.stack, root_node)); });
  write_list(R"(},"timeDeltas":[)", [&](const Sample& each) {
    const Nanos before = std::exchange(microseconds_, each.time / 1000);
    out_ += std::to_string(microseconds_ - before);
  });
  write_list(fmt::format(R"(}},"{}":[)", exact_samples_argument), [&](const Sample& each) {
    out_ += fmt::format("{},{},{},{}", each.time, each.period, each.count, each.stack);
    for (const uint64_t count : each.hardware) append_number(out_ += ',', count);
  });
  out_ += "}}";
  chunk_.clear();
}

// Each after its parent.
void ProfileWriter::write_new_nodes() {
  std::vector<uint64_t> fresh;
  for (const Sample& sample : chunk_) {
    for (uint64_t number = std::max(sample.stack, root_node);
         number != 0 && std::exchange(nodes_[number].profile, profile_) != profile_;
         number = nodes_[number].parent)
      fresh.push_back(number);
  }
  std::ranges::sort(fresh);
  for (const uint64_t number : fresh) {
    if (number != fresh.front()) out_ += ',';
    write_node(number);
  }
}

void ProfileWriter::write_node(uint64_t number) {
  static const Frame root = {.function = "(root)"};
  const Node& node = nodes_[number];
  const Frame& frame = number == root_node ? root : *node.frame;
  out_ += R"({"id":)";
  append_number(out_, number);
  if (number != root_node) Event(out_).member("parent", node.parent);
  out_ += R"(,"callFrame":{"functionName":)";
  append_text(out_, frame.function);
  if (!frame.file.empty()) Event(out_).member("url", frame.file);
  // V8 counts lines from zero.
  if (frame.line != 0) Event(out_).member("lineNumber", uint64_t{frame.line - 1});
  out_ += "}}";
}

void ProfileWriter::write_stack_frames(const std::function<void()>& flush) {
  if (numbers_.empty()) return;
  out_ += ",\n\"stackFrames\":{";
  std::string_view separator = "\n";
  for (uint64_t number = root_node + 1; number < nodes_.size(); ++number) {
    const Node& node = nodes_[number];
    const Module* module = code_.modules.find(node.frame->module);
    out_ += fmt::format(R"({}"{}":{{"name":)", std::exchange(separator, ",\n"), number);
    append_text(out_, node.frame->function);
    Event entry(out_);
    entry.member("category", module != nullptr ? std::string_view(module->path) : "");
    if (node.parent != root_node) entry.member("parent", std::to_string(node.parent));
    if (!node.frame->file.empty()) entry.member("file", node.frame->file);
    if (node.frame->line != 0) entry.member("line", uint64_t{node.frame->line});
    entry.close();
    flush();
  }
  out_ += '}';
}

}  // namespace skein::chrome
