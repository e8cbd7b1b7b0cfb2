// The host's end of a stream of frames from guests, on its event loop. It lasts until Close, or as long as
// its Node environment.
#pragma once

#include <napi.h>
#include <uv.h>

#include <memory>
#include <string>

#include "base/frame.h"
#include "binding/threads/spin.h"

namespace codemode {

class LoopEnd : public std::enable_shared_from_this<LoopEnd> {
 public:
  virtual ~LoopEnd() = default;
  LoopEnd(const LoopEnd &) = delete;
  LoopEnd &operator=(const LoopEnd &) = delete;

 protected:
  // `on_frame` is a FrameListener of lib/core/addon.ts.
  LoopEnd(Napi::Function on_frame, Presence &others);

  // Offers `method` to JavaScript, where it does nothing once this is closed.
  template <typename Self, typename Result>
  void Offer(Napi::Object methods, const char *name, Result (Self::*method)(const Napi::CallbackInfo &)) {
    self_ = shared_from_this();
    const auto call = [self = static_cast<Self *>(this), method,
                       kept = self_](const Napi::CallbackInfo &info) {
      return self->closed() ? Result() : (self->*method)(info);
    };
    methods.Set(name, Napi::Function::New(methods.Env(), call, name));
  }

  // Hands frames to the listener for a while, and comes back by itself if some are left.
  void Visit();
  // Hands over all that there is.
  void Drain();
  void Close();
  bool closed() const { return closed_; }
  void KeepLoopAlive(bool keeps);

  // Adds what has arrived to `bytes`, which hold no whole frame. From here until Release, no waking is
  // needed.
  virtual void Take(std::string &bytes) = 0;
  virtual bool HasArrivals() const = 0;
  virtual void Release() = 0;
  virtual void BeforeDelivery(const cm_frame & /*frame*/) {}
  // The listener and its microtasks have run.
  virtual void AfterDelivery() {}
  virtual void OnClose() = 0;

  // Runs `action` as Node runs a callback: microtasks follow it, and what it throws is uncaught.
  void AsCallback(const std::function<void(napi_value listener)> &action);

  uv_loop_t *loop_ = nullptr;
  uv_async_t wake_{};
  // Set when a guest has been sent something, and so is likely to speak again at once.
  bool replied_ = false;
  bool delivering_ = false;

 private:
  bool HasWholeFrame() const;
  // False when there was nothing.
  bool DeliverSome();
  void ReportException() const;

  napi_env env_;
  Presence &others_;
  napi_ref on_frame_ = nullptr;
  napi_async_context async_context_ = nullptr;
  napi_async_cleanup_hook_handle cleanup_ = nullptr;
  std::shared_ptr<LoopEnd> self_;
  std::string batch_;
  size_t delivered_ = 0;
  bool closed_ = false;
};

}  // namespace codemode
