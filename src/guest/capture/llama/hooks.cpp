// Takes the place of the functions of libllama that tell what llama-server is doing.
#include <array>
#include <atomic>
#include <mutex>

#include "capture/common/guard.hpp"
#include "capture/common/redirect.hpp"
#include "capture/llama/slots.hpp"

namespace skein::llama {
namespace {

Api real;
// A sampler also accepts each token of a prompt, which must not cost a lock.
std::atomic<bool> is_sampling = false;
// The prompts that this thread has just tokenized.
thread_local std::vector<Arrival> unposted;

// The server's threads for HTTP tokenize, and one other thread does all the rest.
struct Server {
  std::mutex mutex;
  // Of the model that answers. One that drafts tokens for it has others.
  Context* context = nullptr;
  Memory* memory = nullptr;
  Slots slots;
  bool has_stepped_aside = false;
};

void tell(auto&& change) {
  capture::guarded([&] {
    auto& server = capture::lasting<Server>();
    const std::scoped_lock lock(server.mutex);
    if (!server.has_stepped_aside) change(server);
  });
}

std::string model_name_of(const Context* context) {
  std::array<char, 256> name{};
  const Model* const model = real.get_model(context);
  if (real.model_meta_val_str(model, "general.name", name.data(), name.size()) <= 0)
    real.model_desc(model, name.data(), name.size());
  return name.data();
}

int32_t on_tokenize(const Vocabulary* vocabulary, const char* text, int32_t size, int32_t* tokens,
                    int32_t room, bool adds_special, bool parses_special) {
  const int64_t started = now_ns();
  const int32_t count =
      real.tokenize(vocabulary, text, size, tokens, room, adds_special, parses_special);
  // Stop words and their like get no special tokens.
  if (count <= 0 || !adds_special) return count;
  capture::guarded([&] {
    // The prompts of one call follow each other at once.
    if (!unposted.empty() && started - unposted.back().queued_ns > 1'000'000) unposted.clear();
    unposted.push_back({{tokens, tokens + count}, started, now_ns()});
  });
  return count;
}

// The server reads this clock as it puts tasks in its queue, which it does not do for a client that
// only has a text tokenized.
int64_t on_time_ms() {
  constexpr int64_t longest_parsing_ns = 250'000'000;
  if (unposted.empty()) return real.time_ms();
  tell([](Server& server) {
    const int64_t now = now_ns();
    if (server.context == nullptr || now - unposted.back().queued_ns > longest_parsing_ns) return;
    for (Arrival& arrival : unposted) {
      arrival.queued_ns = now;
      arrival.report(server.slots.model);
      server.slots.arrivals.add(std::move(arrival));
    }
  });
  unposted.clear();
  return real.time_ms();
}

// Whatever still waits for an idle server was never going to be served.
[[gnu::destructor]] void end_arrivals() {
  auto& server = capture::lasting<Server>();
  const std::unique_lock lock(server.mutex, std::try_to_lock);
  if (lock && server.slots.is_idle()) server.slots.arrivals.drop_all();
}

// The server takes a slot's sampler away as it makes the slot, and as the slot's task ends. It also
// calls this as a task begins. No other program of llama.cpp does either.
bool on_set_sampler(Context* context, int32_t sequence, Sampler* sampler) {
  tell([&](Server& server) {
    // It makes the model anew after it has slept.
    if (sampler == nullptr && server.slots.is_idle()) {
      server.context = context;
      server.memory = real.get_memory(context);
      server.slots.model = model_name_of(context);
    }
    if (context == server.context) server.slots.release(sequence);
  });
  return real.set_sampler(context, sequence, sampler);
}

bool on_memory_seq_rm(Memory* memory, int32_t sequence, int32_t from, int32_t to) {
  tell([&](Server& server) {
    if (memory == server.memory) server.slots.forget(sequence, from, to);
  });
  return real.memory_seq_rm(memory, sequence, from, to);
}

void on_memory_seq_cp(Memory* memory, int32_t source, int32_t target, int32_t from, int32_t to) {
  tell([&](Server& server) {
    if (memory == server.memory) server.slots.fork(source, target);
  });
  real.memory_seq_cp(memory, source, target, from, to);
}

int32_t on_decode(Context* context, Batch batch) {
  const bool has_slots = batch.positions != nullptr && batch.sequences != nullptr;
  bool is_step = false;
  skein_id step = 0;
  tell([&](Server& server) {
    is_step = has_slots && context == server.context;
    if (is_step && !server.slots.sees_ends()) {
      capture::step_aside(
          live::SourceId::llama,
          std::string("This llama-server does not show when requests end") + remedy);
      server.has_stepped_aside = true;
    } else if (is_step) {
      step = server.slots.begin_step(batch);
    }
  });
  SKEIN_STEP_SCOPE(step);
  const int32_t status = real.decode(context, batch);
  if (is_step) tell([&](Server& server) { server.slots.end_step(status == 0); });
  return status;
}

// With a GPU, the last of a step's work is submitted here.
void on_synchronize(Context* context) {
  skein_id step = 0;
  tell([&](Server& server) {
    if (context == server.context) step = server.slots.take_unawaited_step();
  });
  SKEIN_STEP_SCOPE(step);
  real.synchronize(context);
}

// It is asked for every token, also if the host is to do the sampling.
int32_t on_get_sampled_token_ith(Context* context, int32_t place) {
  tell([&](Server& server) {
    if (context != server.context) return;
    server.slots.begin_sample(place);
    is_sampling = true;
  });
  return real.get_sampled_token_ith(context, place);
}

void on_sampler_accept(Sampler* sampler, int32_t token) {
  const bool was_sampled =
      is_sampling.load(std::memory_order_relaxed) && is_sampling.exchange(false);
  real.sampler_accept(sampler, token);
  if (was_sampled) tell([](Server& server) { server.slots.end_sample(); });
}

}  // namespace

bool watch(const Api& library) {
  real = library;
  const std::array<capture::Redirection, 9> redirections = {{
      {real.tokenize, on_tokenize},
      {real.time_ms, on_time_ms},
      {real.set_sampler, on_set_sampler},
      {real.memory_seq_rm, on_memory_seq_rm},
      {real.memory_seq_cp, on_memory_seq_cp},
      {real.decode, on_decode},
      {real.synchronize, on_synchronize},
      {real.get_sampled_token_ith, on_get_sampled_token_ith},
      {real.sampler_accept, on_sampler_accept},
  }};
  return capture::redirect(redirections);
}

}  // namespace skein::llama
