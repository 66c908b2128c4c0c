#include "capture/pytorch/lines.hpp"

#include "capture/common/guard.hpp"
#include "capture/pytorch/lasting_set.hpp"
#include "python/own_thread.hpp"

namespace skein::pytorch {
namespace {

using python::own_memory;
using python::OwnCode;

// Set once, before any operator is observed.
constinit struct {
  const python::Layout* layout;
  const std::string* pytorch_folder;  // with a slash at its end
} interpreter{};

struct KnownCode {
  uint64_t identity;
  bool is_pytorchs;
};
struct KnownLine {
  uint64_t identity;  // of its code
  uint64_t position;
  Line line;
};
constinit LastingSet<KnownCode, 15> known_codes;
constinit LastingSet<KnownLine, 15> known_lines;

void for_each_frame(size_t most, auto&& visit) {
  const uint64_t thread = interpreter.layout == nullptr ? 0 : python::calling_thread();
  if (thread == 0) return;
  python::walk_frames(*interpreter.layout, own_memory, thread, most, visit, [](uint64_t) {});
}

// torch.fx generates code under the second name.
bool has_file_of_pytorch(const OwnCode& code) {
  python::TextRoom room;
  const std::string_view file = code.file(room);
  return file.starts_with(*interpreter.pytorch_folder) || file.starts_with("<eval_with_key>");
}

bool is_pytorchs(const OwnCode& code) {
  const uint64_t identity = code.identity();
  const KnownCode* known = known_codes.find_or_add(
      identity, [&](const KnownCode& other) { return other.identity == identity; },
      [&] {
        return std::make_unique<KnownCode>(KnownCode{identity, has_file_of_pytorch(code)});
      });
  return known != nullptr ? known->is_pytorchs : has_file_of_pytorch(code);
}

const Line* line_of(const python::Frame& frame) {
  const OwnCode code(*interpreter.layout, own_memory, frame.code);
  const uint64_t identity = code.identity();
  const KnownLine* known = known_lines.find_or_add(
      identity + frame.position,
      [&](const KnownLine& other) {
        return other.identity == identity && other.position == frame.position;
      },
      [&] {
        python::TextRoom room;
        return std::make_unique<KnownLine>(
            KnownLine{identity,
                      frame.position,
                      {std::string(code.name(room)), std::string(code.file(room)),
                       code.line_of(code.instruction_of(frame).value_or(0))}});
      });
  if (known != nullptr) return &known->line;
  skein_source_finding("source_incomplete", 1,
                       "PyTorch's operators were called from tens of thousands of places, as by "
                       "code that is compiled again and again. The later ones lack their lines.");
  return nullptr;
}

}  // namespace

bool find_lines_outside(const char* pytorch_folder) {
  interpreter = {python::own_layout(), new std::string(std::string(pytorch_folder) + "/")};
  return interpreter.layout != nullptr;
}

Position current_position() {
  Position position;
  for_each_frame(1, [&](const python::Frame& frame) {
    position = {frame.address, frame.position};
  });
  return position;
}

const Line* own_line() {
  // It is nearly always among the first few, and a walk cannot be broken off.
  for (const size_t most : {size_t{12}, size_t{1024}}) {
    std::optional<python::Frame> own;
    for_each_frame(most, [&](const python::Frame& frame) {
      if (!own && !is_pytorchs({*interpreter.layout, own_memory, frame.code})) own = frame;
    });
    if (own) return line_of(*own);
  }
  return nullptr;
}

}  // namespace skein::pytorch
