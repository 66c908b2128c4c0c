// The traces are made here, with the events and fields that LTTng's helpers declare.
#include <fmt/core.h>

#include <filesystem>

#include "base/bytes.hpp"
#include "formats/foreign_fixture.hpp"

namespace skein::test {
namespace {

class Lttng : public ForeignFile {
 protected:
  struct Field {
    std::string declaration;
    std::string bytes;
  };
  static Field field(const std::string& name, uint64_t value) {
    return {"u64 " + name, std::string(bytes_of(value))};
  }

  // Each processor has a stream, so a thread's events are not read in order.
  void add(uint64_t time, uint64_t tid, const std::string& event,
           const std::vector<Field>& fields) {
    const auto [id, is_new] = ids_.try_emplace(event, ids_.size());
    std::string declarations;
    std::string& stream = streams_[time / 10 % 2];
    stream += bytes_of(std::array<uint64_t, 4>{id->second, time, 9, tid});
    for (const Field& each : fields) {
      declarations += each.declaration + "; ";
      stream += each.bytes;
    }
    if (is_new) {
      events_ +=
          fmt::format("event {{ name = \"lttng_ust_{}\"; id = {}; fields := struct {{ {}}}; }};\n",
                      event, id->second, declarations);
    }
  }

  void finish(std::string_view thread_context = "vtid") {
    std::filesystem::create_directories(path);
    write_file(path + "/metadata", fmt::format(R"(/* CTF 1.8 */
      typealias integer {{ size = 8; align = 8; }} := u8;
      typealias integer {{ size = 64; align = 8; }} := u64;
      trace {{ major = 1; minor = 8; byte_order = le; }};
      clock {{ name = c; freq = 1000000000; }};
      stream {{
        event.header := struct {{ u64 id; integer {{ size = 64; align = 8; map = clock.c.value; }} timestamp; }};
        event.context := struct {{ u64 vpid; u64 {}; }};
      }};
      {})",
                                               thread_context, events_));
    for (const auto& [number, bytes] : streams_)
      write_file(path + "/chan_" + std::to_string(number), bytes);
  }

 private:
  std::map<std::string, uint64_t> ids_;
  std::string events_;
  std::map<uint64_t, std::string> streams_;
};

TEST_F(Lttng, FunctionsAreZonesAndAllocationsHaveTheirStacks) {
  add(0, 1, "cyg_profile:func_exit", {field("addr", 0x900)});
  add(10, 1, "cyg_profile:func_entry", {field("addr", 0x100)});
  add(20, 1, "cyg_profile_fast:func_entry", {field("addr", 0x200)});
  add(30, 1, "libc:calloc", {field("nmemb", 4), field("size", 8), field("ptr", 64)});
  add(40, 1, "cyg_profile_fast:func_exit", {field("unused", 0)});
  add(50, 1, "libc:realloc", {field("in_ptr", 64), field("size", 100), field("ptr", 128)});
  add(60, 1, "libc:realloc", {field("in_ptr", 128), field("size", 9999), field("ptr", 0)});
  add(70, 1, "libc:free", {field("ptr", 128)});
  finish();
  EXPECT_THAT(ask("select name, depth, dur_ns, unfinished from zones order by depth"),
              ElementsAre("0x100|0|60|1", "0x200|1|20|0"));
  EXPECT_THAT(ask("select bytes, free_ns - alloc_ns, function from allocations join stacks using "
                  "(stack_id) where depth = 0 order by bytes"),
              ElementsAre("32|20|0x200", "100|20|0x100"));
  EXPECT_THAT(findings(), Contains("began_before_trace|1"));

  finish("other");
  EXPECT_THAT(ask("select count(*) from marks"), ElementsAre("8"));
  EXPECT_THAT(ask("select detail from findings"), Contains(HasSubstr("add-context")));
}

TEST_F(Lttng, OnlyALockThatAnotherThreadHeldIsAWait) {
  const auto pthread = [&](uint64_t time, uint64_t tid, const std::string& what) {
    add(time, tid, "pthread:pthread_mutex_" + what, {field("mutex", 0x40), field("status", 0)});
  };
  pthread(10, 1, "lock_req");
  pthread(20, 1, "lock_acq");
  pthread(30, 2, "lock_req");
  pthread(90, 2, "lock_acq");
  pthread(100, 1, "unlock");
  pthread(110, 2, "unlock");
  finish();
  EXPECT_THAT(ask("select thread, name, dur_ns from zones"), ElementsAre("2|wait: mutex 0x40|60"));
  EXPECT_THAT(ask("select thread, dur_ns from async_zones order by start_ns"),
              ElementsAre("1|70", "2|20"));
  EXPECT_THAT(ask("select thread, dur_ns, reason, awaited_thread from cpu_waits"),
              ElementsAre("2|60|lock|1"));
}

TEST_F(Lttng, NamesComeOnlyFromTheSameBuild) {
  REQUIRE_PROGRAM("cc");
  const std::string program = scratch / "program";
  write_file(program + ".c", "int main(void) { return 0; }");
  ASSERT_EQ(
      run({"cc", "-fPIE", "-pie", "-Wl,--build-id=0x01ff0203", program + ".c", "-o", program}).err,
      "");
  const std::string symbols = run({"nm", program}).out;
  const uint64_t main = std::stoull(symbols.substr(symbols.find(" T main") - 16, 16), nullptr, 16);
  uint64_t time = 0;
  for (const auto& [base, id] :
       {std::pair(0x100'0000, "\x01\xff\2\3"), std::pair(0x200'0000, "\x01\xfe\2\3")}) {
    add(++time, 1, "statedump:bin_info",
        {field("baddr", base),
         field("memsz", 0x10'0000),
         {"string path", program + '\0'},
         field("is_pic", 1)});
    add(++time, 1, "statedump:build_id", {field("baddr", base), {"u8 build_id[4]", id}});
    add(++time, 1, "cyg_profile:func_entry", {field("addr", base + main)});
    add(++time, 1, "cyg_profile:func_exit", {field("addr", base + main)});
  }
  finish();
  EXPECT_THAT(ask("select name from zones order by start_ns"),
              ElementsAre("main", fmt::format("program+{:#x}", main)));
}

}  // namespace
}  // namespace skein::test
