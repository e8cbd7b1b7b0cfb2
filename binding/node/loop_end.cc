#include "loop_end.h"

#include "binding/threads/text.h"
#include "host_values.h"

namespace codemode {
namespace {

// How long one wake-up may go on serving guests that call tool after tool, before the loop gets its turn.
constexpr uint64_t kMaxVisitNs = 1000000;
constexpr size_t kSmallBatchBytes = size_t{1} << 16;

}  // namespace

LoopEnd::LoopEnd(Napi::Function on_frame, Presence &others) : env_(on_frame.Env()), others_(others) {
  napi_get_uv_event_loop(env_, &loop_);
  napi_create_reference(env_, on_frame, 1, &on_frame_);
  napi_async_init(env_, on_frame, Napi::String::New(env_, "CodeModeEngine"), &async_context_);
  wake_.data = this;
  uv_async_init(loop_, &wake_, [](uv_async_t *wake) { static_cast<LoopEnd *>(wake->data)->Visit(); });
  KeepLoopAlive(false);
  napi_add_async_cleanup_hook(
      env_, [](napi_async_cleanup_hook_handle, void *self) { static_cast<LoopEnd *>(self)->Close(); }, this,
      &cleanup_);
}

void LoopEnd::KeepLoopAlive(bool keeps) {
  (keeps ? uv_ref : uv_unref)(reinterpret_cast<uv_handle_t *>(&wake_));
}

bool LoopEnd::HasWholeFrame() const {
  cm_text rest = TextOf(std::string_view(batch_).substr(delivered_));
  cm_frame frame{};
  return cm_frame_read(&rest, &frame);
}

void LoopEnd::Visit() {
  others_.host.IsHere();
  const uint64_t until_ns = system::NowNs() + kMaxVisitNs;
  do {
    replied_ = false;
    DeliverSome();
  } while (system::NowNs() < until_ns &&
           (HasWholeFrame() || HasArrivals() ||
            (replied_ && others_.SpinUntil(others_.guest, [this] { return HasArrivals(); }))));
  if (HasWholeFrame()) {
    uv_async_send(&wake_);
    return;
  }
  batch_.erase(0, std::exchange(delivered_, 0));
  ShrinkIfEmpty(batch_);
  Release();
}

void LoopEnd::Drain() {
  while (DeliverSome() || HasArrivals()) {
  }
}

bool LoopEnd::DeliverSome() {
  if (!HasWholeFrame()) {
    batch_.erase(0, std::exchange(delivered_, 0));
    Take(batch_);
    if (!HasWholeFrame()) return false;
  }
  delivering_ = true;
  // The microtasks run when this returns, so quick tools have replied by then.
  AsCallback([this](napi_value listener) {
    cm_text rest = TextOf(std::string_view(batch_).substr(delivered_));
    const size_t before = rest.length;
    cm_buffer joined{};
    joined.allocator = &cm_system_allocator;
    for (cm_frame frame{}; before - rest.length < kSmallBatchBytes && cm_frame_read(&rest, &frame);) {
      cm_frame_join_calls(&frame, &rest, &joined);
      BeforeDelivery(frame);
      if (!CallWithFrame(env_, listener, frame)) ReportException();
    }
    cm_buffer_clear(&joined);
    delivered_ += before - rest.length;
  });
  delivering_ = false;
  AfterDelivery();
  return true;
}

void LoopEnd::AsCallback(const std::function<void(napi_value)> &action) {
  napi_handle_scope handles = nullptr;
  napi_callback_scope callbacks = nullptr;
  napi_value listener = nullptr;
  napi_open_handle_scope(env_, &handles);
  napi_get_reference_value(env_, on_frame_, &listener);
  napi_open_callback_scope(env_, listener, async_context_, &callbacks);
  action(listener);
  ReportException();
  napi_close_callback_scope(env_, callbacks);
  napi_close_handle_scope(env_, handles);
}

void LoopEnd::ReportException() const {
  bool pending = false;
  napi_value exception = nullptr;
  napi_is_exception_pending(env_, &pending);
  if (pending && napi_get_and_clear_last_exception(env_, &exception) == napi_ok)
    napi_fatal_exception(env_, exception);
}

void LoopEnd::Close() {
  if (std::exchange(closed_, true)) return;
  napi_async_destroy(env_, async_context_);
  napi_delete_reference(env_, on_frame_);
  std::string().swap(batch_);
  uv_close(reinterpret_cast<uv_handle_t *>(&wake_), [](uv_handle_t *closed) {
    const auto self = std::move(static_cast<LoopEnd *>(closed->data)->self_);
    napi_remove_async_cleanup_hook(self->cleanup_);
  });
  // Afterwards, since libuv finishes with the handle that was closed last first.
  OnClose();
}

}  // namespace codemode
