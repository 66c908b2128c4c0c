// What a program has told NVTX once, and refers to later: domains, strings, categories and threads.
#pragma once

#include <skein/abi.h>

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace skein::nvtx {

inline std::string_view utf8(const char* text) {
  return text != nullptr ? text : "";
}
std::string utf8(const wchar_t* text);

// Its address is its handle.
struct Domain {
  std::string category;  // Skein's: "nvtx", or "nvtx:NAME"
  skein_site site{};
  std::map<uint32_t, const std::string*> categories;  // NVTX's
};

// Thread-safe. Whatever it returns lasts, and is the same for the same text.
class Names {
 public:
  Names() : default_domain_(domain_named("")) {}

  Domain& default_domain() { return default_domain_; }
  Domain& domain_named(std::string_view name);
  const std::string& keep(std::string_view text);

  void name_category(Domain& domain, uint32_t number, std::string_view name);
  // Null if it has none.
  const std::string* category_name(const Domain& domain, uint32_t number);

  // A thread can only name itself, so a name from another waits for its next call to NVTX.
  void name_thread(uint32_t tid, std::string_view name);
  void take_thread_name();

 private:
  std::mutex mutex_;
  std::map<std::string, Domain, std::less<>> domains_;
  std::set<std::string, std::less<>> texts_;
  std::map<uint32_t, std::string> thread_names_;
  std::atomic<uint64_t> thread_namings_ = 0;
  Domain& default_domain_;
};

}  // namespace skein::nvtx
