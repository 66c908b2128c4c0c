#pragma once

#include "recorder/guards.hpp"
#include "recorder/process.hpp"

namespace skein::recorder {

// Keeps the open session, if there is one, mapped for a scope.
class HeldSession {
 public:
  HeldSession() {
    const Uninterrupted uninterrupted;
    session_ = retain_open_session();
  }
  HeldSession(const HeldSession&) = delete;
  HeldSession& operator=(const HeldSession&) = delete;
  ~HeldSession() {
    if (session_ != nullptr) session_->release();
  }

  explicit operator bool() const { return session_ != nullptr; }
  Session* operator->() const { return session_; }
  [[nodiscard]] Session* get() const { return session_; }

 private:
  KeepErrno errno_;
  Session* session_ = nullptr;
};

}  // namespace skein::recorder
