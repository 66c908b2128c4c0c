// Finds libllama's functions as the program starts, and steps aside from a build that it does not
// know.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

#include "capture/common/guard.hpp"
#include "capture/common/libraries.hpp"
#include "capture/common/trial.hpp"
#include "capture/llama/api.hpp"

namespace skein::llama {
namespace {

constexpr auto source_id = live::SourceId::llama;

// Being impossible to copy, it is returned straight into the place that the caller gives.
struct RoomyBatch {
  RoomyBatch(const RoomyBatch&) = delete;

  Batch batch;
  std::array<char, 512> beyond;
};

// A batch is passed by value, so with another layout we would hand the library a broken one.
bool knows_batches(RoomyBatch (*batch_of)(const int32_t* tokens, int32_t count)) {
  constexpr char untouched = 0x55;
  alignas(RoomyBatch) std::array<char, sizeof(RoomyBatch)> room;
  room.fill(untouched);
  asm volatile("" : : "r"(room.data()) : "memory");  // or the filling would count as dead
  const std::array<int32_t, 3> tokens{};
  const RoomyBatch& made = *new (room.data()) RoomyBatch(batch_of(tokens.data(), tokens.size()));
  return made.batch.size == tokens.size() && made.batch.tokens == tokens.data() &&
         made.batch.wants_output == nullptr &&
         std::ranges::count(made.beyond, untouched) == std::ssize(made.beyond);
}

// Empty if it has attached.
std::string attach() {
  const std::string path = capture::loaded_library("libllama.so");
  void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr)
    return "This llama-server has no libllama.so; build it with -DBUILD_SHARED_LIBS=ON.";
  capture::Lookup find(library);
  Api api{};
  RoomyBatch (*batch_get_one)(const int32_t*, int32_t) = nullptr;
  find(batch_get_one, "llama_batch_get_one");
  find(api.get_memory, "llama_get_memory");
  find(api.get_model, "llama_get_model");
  find(api.model_meta_val_str, "llama_model_meta_val_str");
  find(api.model_desc, "llama_model_desc");
  find(api.tokenize, "llama_tokenize");
  find(api.time_ms, "ggml_time_ms");
  find(api.set_sampler, "llama_set_sampler");
  find(api.memory_seq_rm, "llama_memory_seq_rm");
  find(api.memory_seq_cp, "llama_memory_seq_cp");
  find(api.decode, "llama_decode");
  find(api.synchronize, "llama_synchronize");
  find(api.get_sampled_token_ith, "llama_get_sampled_token_ith");
  find(api.sampler_accept, "llama_sampler_accept");
  if (find.missing() != nullptr)
    return std::string("This llama.cpp lacks ") + find.missing() + remedy;
  if (!knows_batches(batch_get_one))
    return std::string("This llama.cpp has another llama_batch") + remedy;
  if (!watch(api)) return "The process may not change its own tables of symbols.";
  return "";
}

[[gnu::constructor]] void start() {
  skein_source_reached(source_id, live::SourceStage::loaded);
  const std::string failure = attach();
  // Other programs that use the library have no requests to miss.
  const bool is_server = std::strcmp(program_invocation_short_name, "llama-server") == 0;
  if (!failure.empty() && is_server) capture::step_aside(source_id, failure);
  if (failure.empty() && std::getenv(capture::trial_variable) != nullptr)
    skein_source_reached(source_id, live::SourceStage::delivering);
}

}  // namespace
}  // namespace skein::llama
