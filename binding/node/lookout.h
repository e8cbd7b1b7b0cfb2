// Keeps the host's event loop polling for a moment when a guest is about to speak, since a core that has gone
// to sleep can take as long to wake as a short program takes to run. Timers and I/O are served meanwhile.
#pragma once

#include <uv.h>

#include "binding/threads/spin.h"

namespace codemode {

class Lookout {
 public:
  explicit Lookout(uv_loop_t *loop) : idle_(new uv_idle_t) {
    uv_idle_init(loop, idle_);
    uv_unref(reinterpret_cast<uv_handle_t *>(idle_));
    idle_->data = this;
  }
  Lookout(const Lookout &) = delete;
  Lookout &operator=(const Lookout &) = delete;

  void Start() {
    since_ns_ = system::NowNs();
    uv_idle_start(idle_, [](uv_idle_t *idle) { static_cast<Lookout *>(idle->data)->Poll(); });
  }

  void Stop() { uv_idle_stop(idle_); }

  void Close() {
    uv_close(reinterpret_cast<uv_handle_t *>(idle_),
             [](uv_handle_t *closed) { delete reinterpret_cast<uv_idle_t *>(closed); });
  }

 private:
  void Poll() {
    // A guest that has just been called is not yet counted as awake.
    constexpr uint64_t kWakingNs = 200000;
    const uint64_t patience_ns = awake_threads > 0 ? kLongSpinNs : kWakingNs;
    const bool in_the_way = !CoreIsFree() || (awake_threads > 0 && guest_side.SharesThisCore());
    if (in_the_way || system::NowNs() - since_ns_ > patience_ns) Stop();
  }

  uv_idle_t *const idle_;
  uint64_t since_ns_ = 0;
};

}  // namespace codemode
