#include "collector/symbols/debuginfod.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

namespace skein::symbols {
namespace {

// The functions of <elfutils/debuginfod.h> that are needed, as they have been since release 0.179.
class DebuginfodLibrary {
 public:
  // `is_cancelled` is looked at about once a second.
  Debuginfod::Answer fetch(const std::string& build_id, std::atomic<bool>& is_cancelled) const {
    void* client = is_whole_ ? begin_() : nullptr;
    if (client == nullptr) return {build_id, "", "libdebuginfod.so.1 could not be loaded"};
    set_user_data_(client, &is_cancelled);
    set_progress_(client, [](void* own, long /*done*/, long /*total*/) {
      return static_cast<std::atomic<bool>*>(get().user_data_(own))->load() ? 1 : 0;
    });
    char* path = nullptr;
    const int file = find_(client, build_id.c_str(), 0, &path);
    const std::unique_ptr<char, decltype(&std::free)> owned(path, std::free);
    end_(client);
    if (file == -ENOENT) return {build_id};
    if (file < 0) return {build_id, "", std::generic_category().message(-file)};
    close(file);
    return {build_id, path};
  }

  static const DebuginfodLibrary& get() {
    static const DebuginfodLibrary library;
    return library;
  }

 private:
  template <class Function>
  Function* function(const char* name) {
    void* found = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    is_whole_ &= found != nullptr;
    return reinterpret_cast<Function*>(found);
  }

  using Progress = int (*)(void*, long, long);
  using Find = int(void*, const char*, int, char**);

  void* handle_ = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  bool is_whole_ = true;
  void* (*begin_)() = function<void*()>("debuginfod_begin");
  void (*end_)(void*) = function<void(void*)>("debuginfod_end");
  void (*set_user_data_)(void*, void*) = function<void(void*, void*)>("debuginfod_set_user_data");
  void* (*user_data_)(void*) = function<void*(void*)>("debuginfod_get_user_data");
  void (*set_progress_)(void*,
                        Progress) = function<void(void*, Progress)>("debuginfod_set_progressfn");
  Find* find_ = function<Find>("debuginfod_find_debuginfo");
};

}  // namespace

struct Debuginfod::Shared {
  void work() {
    std::unique_lock lock(mutex);
    while (!queue.empty()) {
      const std::string build_id = queue.front();
      queue.pop_front();
      lock.unlock();
      Answer answer = DebuginfodLibrary::get().fetch(build_id, is_cancelled);
      lock.lock();
      if (unanswered.erase(build_id) != 0) answers.push_back(std::move(answer));
      changed.notify_all();
    }
    --workers;
    changed.notify_all();
  }

  std::atomic<bool> is_cancelled = false;
  std::mutex mutex;  // for the rest
  std::condition_variable changed;
  std::deque<std::string> queue;
  std::set<std::string> unanswered;
  std::vector<Answer> answers;
  size_t workers = 0;
};

Debuginfod::Debuginfod() {
  const char* servers = std::getenv("DEBUGINFOD_URLS");
  if (servers != nullptr && std::string_view(servers).find_first_not_of(' ') != std::string::npos)
    shared_ = std::make_shared<Shared>();
}

bool Debuginfod::ask(const std::string& build_id) {
  // One large file must not hold up those that are in the cache.
  constexpr size_t most_workers = 4;
  if (!shared_) return false;
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->is_cancelled) return false;
  if (shared_->workers < most_workers) {
    try {
      std::thread([shared = shared_] { shared->work(); }).detach();
      ++shared_->workers;
    } catch (const std::system_error&) {
      if (shared_->workers == 0) return false;
    }
  }
  if (shared_->unanswered.insert(build_id).second) shared_->queue.push_back(build_id);
  return true;
}

bool Debuginfod::has_answers(Nanos patience) const {
  if (!shared_) return false;
  std::unique_lock lock(shared_->mutex);
  return shared_->changed.wait_for(lock, std::chrono::nanoseconds(patience),
                                   [&] { return !shared_->answers.empty(); });
}

std::vector<Debuginfod::Answer> Debuginfod::take_answers() {
  if (!shared_) return {};
  const std::scoped_lock lock(shared_->mutex);
  return std::exchange(shared_->answers, {});
}

void Debuginfod::give_up() {
  if (!shared_ || shared_->is_cancelled.exchange(true)) return;
  std::unique_lock lock(shared_->mutex);
  shared_->queue.clear();
  for (const std::string& build_id : std::exchange(shared_->unanswered, {}))
    shared_->answers.push_back({build_id, "", "it had not come when the recording ended"});
  // So that the library can remove its unfinished files.
  shared_->changed.wait_for(lock, std::chrono::milliseconds(1500),
                            [&] { return shared_->workers == 0; });
}

}  // namespace skein::symbols
