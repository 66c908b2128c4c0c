// As much of llama.h as the source uses, checked against the build b9222.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skein::llama {

// The end of a sentence about a build that the source cannot serve.
constexpr const char* remedy = ", so its requests are not recorded; Skein knows b7880 to b9222.";

struct Context;
struct Memory;
struct Model;
struct Sampler;
struct Vocabulary;

// Each array has an entry for each token. llama-server gives each of its slots one sequence.
struct Batch {
  int32_t size;
  const int32_t* tokens;  // null for an image or a sound
  const float* embeddings;
  const int32_t* positions;
  const int32_t* sequence_counts;
  const int32_t* const* sequences;
  const int8_t* wants_output;
};

struct Api {
  // These are only called.
  Memory* (*get_memory)(const Context*);
  const Model* (*get_model)(const Context*);
  int32_t (*model_meta_val_str)(const Model*, const char* key, char* text, size_t size);
  int32_t (*model_desc)(const Model*, char* text, size_t size);

  // These are watched.
  int32_t (*tokenize)(const Vocabulary*, const char* text, int32_t size, int32_t* tokens,
                      int32_t room, bool adds_special, bool parses_special);
  int64_t (*time_ms)();
  bool (*set_sampler)(Context*, int32_t sequence, Sampler*);
  bool (*memory_seq_rm)(Memory*, int32_t sequence, int32_t from, int32_t to);
  void (*memory_seq_cp)(Memory*, int32_t source, int32_t target, int32_t from, int32_t to);
  int32_t (*decode)(Context*, Batch);
  void (*synchronize)(Context*);
  int32_t (*get_sampled_token_ith)(Context*, int32_t place);
  void (*sampler_accept)(Sampler*, int32_t token);
};

// Sends the program's calls of those that are watched through the source. False if it may not.
bool watch(const Api& library);

}  // namespace skein::llama
