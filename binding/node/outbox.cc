#include "outbox.h"

#include "binding/threads/job.h"
#include "host_values.h"

namespace codemode {

cm_carrier Outbox::Carrier() {
  return {
      .allocator = &cm_system_allocator,
      .now_ns = [](void *) { return system::NowNs(); },
      .emit = [](void *self, const cm_frame *frame) { static_cast<Outbox *>(self)->Emit(*frame); },
      .lock = nullptr,
      .unlock = nullptr,
      .context = this,
  };
}

void Outbox::Emit(const cm_frame &frame) {
  if (route_) {
    route_(frame);
  } else {
    AppendFrame(frames_, frame);
  }
}

cm_host Outbox::Host() {
  const auto notify = [](void *self, const cm_notice *notice) {
    const uint32_t type = CM_FIRST_NOTICE + static_cast<uint32_t>(notice->kind);
    AppendFrame(static_cast<Outbox *>(self)->frames_,
                {type, notice->extra, notice->id, notice->detail, notice->text});
  };
  return {.carrier = Carrier(), .notify = notify};
}

Napi::Value Outbox::Drain(Napi::Value listener, Napi::Value result) {
  if (std::exchange(is_draining_, true)) return result;
  bool called = true;
  while (called && !frames_.empty()) {
    const std::string batch = std::exchange(frames_, {});
    cm_frame frame{};
    for (cm_text rest = TextOf(batch); called && !is_closed_ && cm_frame_read(&rest, &frame);)
      called = CallWithFrame(listener.Env(), listener, frame);
  }
  is_draining_ = false;
  return called ? result : Napi::Value();
}

}  // namespace codemode
