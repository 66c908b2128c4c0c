// The answers about a trace, as JSON. Each lists the parameters of its question; see asking.hpp for
// "a window", "an event" and "lanes".
#pragma once

#include "render/json.hpp"
#include "view/answers/asking.hpp"

namespace skein::view {

// Lanes, a window, cells, and any text to search for: as many boxes as the screen can tell apart.
std::string picture_json(const Asking& ask);
// A role, a name, lanes, a window and cells: the longest event that starts in each cell.
std::string bars_json(const Asking& ask);

// All about one event, with its parents and the far ends of its arrows. "null" if there is none.
std::string event_json(const LaneFile& file, std::optional<ItemId> place);
// An event: how long the others of its name are, and which of them it is.
std::string instances_json(const Asking& ask);
// An event: a page with what took longer in it than in a typical one of its name.
std::string contrast_json(const Asking& ask);
// An event, and perhaps the number of a frame of its stack: the lines of source around that.
std::string source_json(const Asking& ask);

// A start and a place, perhaps `backward`, and a text or else a role and a name: the nearest match
// beyond that. Events are in order of start, and then of place.
std::optional<ItemId> find_next(const Asking& ask);
// Lanes, and perhaps a window and a name, which may have its numbers folded: the one with the most
// time in the window. Of a counter, the highest value.
std::optional<ItemId> find_longest(const Asking& ask);
// Lanes and a window: the longest of the events that start in it, which is what a bar shows.
std::optional<ItemId> find_slowest(const Asking& ask);
// Lanes and a window: an event with just that start and end, or a counter's value that begins then.
std::optional<ItemId> find_spanning(const Asking& ask);

// Lanes and a window: a page with the time of each name. What crosses an edge counts up to it.
std::string totals_json(const Asking& ask);
// A weight; perhaps lanes, a window, a shape with its function, and `compared`: a flame graph.
std::string flame_json(const Asking& ask);

// A track: the latencies of its requests, as a histogram and a scatter.
std::string latencies_json(const Asking& ask);
// Their keys, the slowest first.
std::vector<std::string> slowest_requests(const LaneFile& file, uint64_t track, size_t most);
// A key: the story of that request, with its tokens and steps.
std::string story_json(const Asking& ask);

bool has_memory(const LaneFile& file);
// The live bytes of each pool of each process, by function and by zone.
std::string memory_json(const Asking& ask);
// A time, or `at` the end or the peak of a pool: a page with the blocks that are live then.
std::string live_memory_json(const Asking& ask);

}  // namespace skein::view
