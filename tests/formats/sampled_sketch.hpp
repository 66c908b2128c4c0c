// A small trace with every kind of sample and wait, and the queries that show all of them.
#pragma once

#include <gtest/gtest.h>

#include "support/perfetto.hpp"
#include "support/sketch.hpp"

namespace skein::test {

constexpr StackId in_parse{2};   // main, parse
constexpr StackId in_flush{3};   // main, save, and flush inlined there
constexpr StackId unsampled{4};  // running time without a stack

inline void add_stacks(Parcel& parcel) {
  parcel.modules = {{1, "/bin/app", "00c0ffee"}};
  parcel.frames = {{1, 1, 0x10, "main", "main.cpp", 5},
                   {2, 1, 0x20, "parse", "parse.cpp", 7},
                   {3, 1, 0x30, "flush", "log.hpp", 9, 4},
                   {4, 1, 0x30, "save", "save.cpp", 11},
                   {5, 0, 0, std::string(unsampled_function)}};
  parcel.stacks = {{1, 1}, {2, 2, 1}, {3, 3, 1}, {4, 5}};
}

// Thread 11 has a zone, and all of its 100 µs are accounted for. The catalog lacks thread 77.
inline Sketch sampled_sketch() {
  using enum WaitReason;
  Sketch sketch;
  sketch.zone(0, 100'000, "work");
  Parcel& parcel = sketch.parcel();
  add_stacks(parcel);
  parcel.cpu_samples = {{1, 11, "thread", 4'001, 4'001, in_parse},
                        {1, 11, "thread", 20'000, 15'999, in_parse, 4},
                        {1, 11, "thread", 100'000, 30'000, unsampled, 0, 900, 800, 7},
                        {1, 77, "helper", 3'000, 1'000, in_flush},
                        {1, 77, "helper", 4'000, 1'000}};
  parcel.cpu_waits = {
      {1, 11, "thread", 20'000, 30'000, false, disk, in_flush, "/var/log/app", "fsync"},
      {1, 11, "thread", 50'000, 15'000, false, disk, in_flush, "/var/log/app", "fsync", 0, 0},
      {1, 11, "thread", 65'000, 5'000, true},
      {1, 77, "helper", 10'000, 60'001, false, lock, in_parse, "0x7f10", "futex", 11, 3, true}};
  return sketch;
}

// `words` are the traces and any options. Cells are parted by commas, and have no quotes.
inline Rows sql_rows(const Words& words, const std::string& query) {
  const Outcome outcome = run(Words{skein_path(), "sql", "--csv", "-q", query} + words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  Rows rows;
  for (size_t at = outcome.out.find('\n');
       at != std::string::npos && at + 1 < outcome.out.size();) {
    const size_t start = at + 1;
    at = outcome.out.find('\n', start);
    rows.push_back(outcome.out.substr(start, at - start));
    std::erase_if(rows.back(), [](char c) { return c == '\r' || c == '"'; });
  }
  return rows;
}

inline std::string with_stack(std::string_view columns, std::string_view table) {
  return "select " + std::string(columns) +
         ", (select group_concat(function || ' ' || ifnull(file || ':' || line, '-') || ' ' || "
         "ifnull(module, '-'), ' < ') from (select * from stacks where stack_id = own.stack_id "
         "order by depth)) from " +
         std::string(table) + " own order by 1, 2, 3";
}

inline const std::string all_of_samples = with_stack(
    "process, thread, time_ns, period_ns, count, thread_name, cycles, instructions, cache_misses",
    "samples");
inline const std::string all_of_waits = with_stack(
    "process, thread, start_ns, dur_ns, reason, preempted, object, call, awaited_thread, switches, "
    "estimated, thread_name",
    "cpu_waits");

}  // namespace skein::test
