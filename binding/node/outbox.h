// What a run or a gate on the host's thread emits. JavaScript hears it only after the C function has
// returned, so that it may call the core again.
#pragma once

#include <napi.h>

#include <functional>
#include <string>

#include "run/run.h"

namespace codemode {

class Outbox {
 public:
  // Both refer to this outbox.
  cm_carrier Carrier();
  cm_host Host();

  // While there is a route, frames take it at once, and only notices come here.
  using Route = std::function<void(const cm_frame &)>;
  void SetRoute(Route route) { route_ = std::move(route); }

  bool IsEmpty() const { return frames_.empty(); }
  // Hands the listener what has gathered, unless a caller further up is doing so. Gives `result`.
  Napi::Value Drain(Napi::Value listener, Napi::Value result);
  // Nothing more is handed on, even of a drain that is under way.
  void Close() { is_closed_ = true; }

 private:
  void Emit(const cm_frame &frame);

  Route route_;
  std::string frames_;
  bool is_draining_ = false;
  bool is_closed_ = false;
};

}  // namespace codemode
