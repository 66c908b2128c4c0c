// What a call stack says that its thread is at. Only the names of runtimes and of well-known
// libraries are read for this, and never those of the program's own functions.
#pragma once

#include "model/call_stacks.hpp"

namespace skein::questions {

enum class Purpose : uint8_t {
  plain,
  unsampled,  // running time without a stack
  starting,   // loading code, setting a runtime up, or shutting it down
  compiling,
  collecting,  // garbage
  modelling,   // a neural network's layers, gradients and optimizer
  messaging,   // between the ranks of a job
  gpu_call,
  gpu_wait,
  locking,
  signalling,  // spinning until another thread is ready, or waking one
  syncing,     // a file, to its disk
  pacing,      // sleeping until a set time
  event_loop,
};

// Those that compile unasked, so that a user needs to be told which it is.
enum class Compiler : uint8_t { other, torch, jax, cudnn };

struct Meaning {
  Purpose purpose = Purpose::plain;
  Compiler compiler = Compiler::other;
  bool loads_input = false;  // for a DataLoader
  bool blocks_loop = false;  // an asyncio loop has called it
  bool is_timed = false;     // a wait that ends by itself if nobody ends it
  bool is_join = false;
  bool takes_job = false;           // from a queue of Python's
  bool takes_lock = false;          // of Python's, which the kernel sees as a semaphore
  bool touches_new_memory = false;  // it is in the kernel, and not for a system call
  // The program's own frames, from the innermost. If there are none, it has the nearest to that.
  std::vector<const Frame*> own;
  const Frame* callee = nullptr;        // of a library, that the innermost of those calls
  const Frame* library_call = nullptr;  // the same, past frames of the program that have no name
  const Frame* entry = nullptr;         // where the thread's own job begins
  bool is_drivers_thread = false;
};

Meaning meaning_of(const CallStacks& code, StackId stack);

// Such as a lambda, which the reader knows by the function around it.
bool is_nameless(const Frame& frame);

}  // namespace skein::questions
