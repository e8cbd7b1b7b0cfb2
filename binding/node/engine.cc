#include "engine.h"

#include <unordered_map>

#include "binding/threads/spin.h"
#include "exit_hook.h"
#include "host_values.h"
#include "loop_outbox.h"

namespace codemode {
namespace {

// How long one wake-up may go on serving a guest that calls tool after tool, before the loop gets its turn.
constexpr uint64_t kMaxVisitNs = 1000000;
constexpr size_t kSmallBatchBytes = size_t{1} << 16;

class Engine {
 public:
  Engine(Napi::Env env, std::shared_ptr<Pool> pool, Napi::Function on_frame)
      : env_(env), pool_(std::move(pool)), outbox_(std::make_shared<LoopOutbox>(&wake_)) {
    uv_loop_t *loop = nullptr;
    napi_get_uv_event_loop(env, &loop);
    napi_create_reference(env, on_frame, 1, &on_frame_);
    napi_async_init(env, on_frame, Napi::String::New(env, "CodeModeEngine"), &async_context_);
    wake_.data = this;
    uv_async_init(loop, &wake_, [](uv_async_t *wake) { static_cast<Engine *>(wake->data)->Visit(); });
    uv_unref(handle());
    napi_add_async_cleanup_hook(
        env, [](napi_async_cleanup_hook_handle, void *self) { static_cast<Engine *>(self)->Close(); }, this,
        &cleanup_);
    OnExit([pool = pool_, of_process = loop == uv_default_loop()] {
      pool->ShutDown();
      if (of_process) Abandonment::BeforeProcessExit();
    });
  }

  void Start(const Napi::CallbackInfo &info) {
    const uint32_t id = info[0].As<Napi::Number>();
    auto job = std::make_shared<Job>(id, UnwrapCatalog(info[1]), SettingsOf(info[3]), outbox_);
    job->program = info[2].As<Napi::String>().Utf16Value();
    pool_->Submit(job);
    jobs_.emplace(id, std::move(job));
    uv_ref(handle());
  }

  void Send(const Napi::CallbackInfo &info) {
    const auto found = jobs_.find(info[0].As<Napi::Number>());
    if (found == jobs_.end()) return;
    Job &job = *found->second;
    WithFrame(info, 1, cm_gate_text_cap(job.gate(), info[1].As<Napi::Number>()),
              [&job](const cm_frame &frame) { job.FeedFromHost(frame); });
    replied_ = true;
  }

  void WarmUp(const Napi::CallbackInfo &) { pool_->WarmUp(); }
  void Trim(const Napi::CallbackInfo &) { pool_->Trim(); }

 private:
  uv_handle_t *handle() { return reinterpret_cast<uv_handle_t *>(&wake_); }

  void Visit() {
    host_side.IsHere();
    const uint64_t until_ns = system::NowNs() + kMaxVisitNs;
    do {
      replied_ = false;
      if (unread_.length == 0) {
        outbox_->Take(batch_);
        unread_ = TextOf(batch_);
      }
      DeliverSome();
    } while (
        system::NowNs() < until_ns &&
        (unread_.length > 0 || (replied_ && SpinUntil(guest_side, [this] { return outbox_->filled(); }))));
    if (unread_.length > 0) {
      uv_async_send(&wake_);
      return;
    }
    outbox_->Release();
    if (batch_.capacity() > kSmallBatchBytes) std::string().swap(batch_);
    if (jobs_.empty()) uv_unref(handle());
  }

  // Closing the callback scope runs the microtasks, so quick tools have replied when this returns.
  void DeliverSome() {
    napi_handle_scope handles = nullptr;
    napi_callback_scope callbacks = nullptr;
    napi_value on_frame = nullptr;
    napi_open_handle_scope(env_, &handles);
    napi_get_reference_value(env_, on_frame_, &on_frame);
    napi_open_callback_scope(env_, on_frame, async_context_, &callbacks);
    cm_frame frame{};
    const size_t before = unread_.length;
    while (before - unread_.length < kSmallBatchBytes && cm_frame_read(&unread_, &frame)) {
      if (IsLastOfGate(frame)) jobs_.erase(frame.run);
      if (!CallWithFrame(env_, on_frame, frame)) ReportException();
    }
    napi_close_callback_scope(env_, callbacks);
    napi_close_handle_scope(env_, handles);
  }

  void ReportException() const {
    bool pending = false;
    napi_value exception = nullptr;
    napi_is_exception_pending(env_, &pending);
    if (pending && napi_get_and_clear_last_exception(env_, &exception) == napi_ok)
      napi_fatal_exception(env_, exception);
  }

  void Close() {
    outbox_->Close();
    pool_->ShutDown();
    jobs_.clear();
    napi_async_destroy(env_, async_context_);
    napi_delete_reference(env_, on_frame_);
    uv_close(handle(), [](uv_handle_t *closed) {
      const std::unique_ptr<Engine> self(static_cast<Engine *>(closed->data));
      napi_remove_async_cleanup_hook(self->cleanup_);
    });
  }

  napi_env env_;
  const std::shared_ptr<Pool> pool_;
  uv_async_t wake_{};
  const std::shared_ptr<LoopOutbox> outbox_;
  napi_ref on_frame_ = nullptr;
  napi_async_context async_context_ = nullptr;
  napi_async_cleanup_hook_handle cleanup_ = nullptr;
  std::unordered_map<uint32_t, std::shared_ptr<Job>> jobs_;
  std::string batch_;
  cm_text unread_{};
  bool replied_ = false;
};

template <void (Engine::*kMethod)(const Napi::CallbackInfo &)>
void Dispatch(const Napi::CallbackInfo &info) {
  (static_cast<Engine *>(info.Data())->*kMethod)(info);
}

}  // namespace

Napi::Value CreateEngine(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  auto *engine = new Engine(env, NewPool(info[0], info[1]), info[2].As<Napi::Function>());  // deletes itself
  auto methods = Napi::Object::New(env);
  methods.Set("start", Napi::Function::New<Dispatch<&Engine::Start>>(env, "start", engine));
  methods.Set("send", Napi::Function::New<Dispatch<&Engine::Send>>(env, "send", engine));
  methods.Set("warmUp", Napi::Function::New<Dispatch<&Engine::WarmUp>>(env, "warmUp", engine));
  methods.Set("trim", Napi::Function::New<Dispatch<&Engine::Trim>>(env, "trim", engine));
  return methods;
}

}  // namespace codemode
