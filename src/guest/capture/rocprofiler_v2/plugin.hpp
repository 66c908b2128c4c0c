// One run of a plugin. It writes CTF as records come, so that a crash leaves a trace.
#pragma once

#include <chrono>
#include <list>
#include <memory>

#include "capture/rocprofiler_v2/translator.hpp"
#include "formats/ctf/tracer.hpp"

namespace skein::plugin {

// Failures throw.
class Plugin {
 public:
  explicit Plugin(const std::string& ctf_folder);
  virtual ~Plugin() = default;

  void add(const TracerRecord& record);
  // False if the host could not step through all of them.
  bool add(const Header* first, const Header* end, uint64_t session, uint64_t buffer);
  virtual void finish();

 protected:
  // From now on the records go there too.
  const Translator& also_feed(Intake& intake) { return translators_.emplace_back(host_, intake); }

 private:
  using Clock = std::chrono::steady_clock;

  void count(const char* kind, const char* detail);
  void flush_if_due(Clock::duration least_rest);

  Host host_;
  ctf::Tracer tracer_;
  std::list<Translator> translators_;
  Clock::time_point last_flush_;
  Clock::duration flush_cost_{};
};

// Each of the two libraries defines this.
std::unique_ptr<Plugin> make_plugin();

}  // namespace skein::plugin
