// Chooses the blocks to record, if not all are to be.
//
// A thread's small blocks are laid end to end and cut into stretches of one interval, and a random
// byte of each stretch is chosen. So no pattern can hide, and the total is right to one interval.
#pragma once

#include <cstdint>

namespace skein::heap {

// 0 if every block is recorded. Set before the first one.
extern uint64_t sample_interval;

// The bytes that the block stands for; 0 if it is not chosen.
uint64_t choose(uint64_t address, uint64_t bytes);

enum class Chosen : uint8_t { no, yes, perhaps };

// Whether the block was chosen. Call it before the address can be given out again.
Chosen forget(uint64_t address);
// Undoes that, for a block that was not freed after all.
void remember(uint64_t address);

// In a forked child, which would otherwise choose as all its siblings do.
void reseed();

}  // namespace skein::heap
