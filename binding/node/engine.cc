#include "engine.h"

#include <unordered_map>

#include "exit_hook.h"
#include "host_values.h"
#include "loop_end.h"
#include "loop_link.h"

namespace codemode {
namespace {

class Engine final : public LoopEnd {
 public:
  Engine(std::shared_ptr<Pool> pool, Napi::Function on_frame)
      : LoopEnd(on_frame, *presence), pool_(std::move(pool)), link_(std::make_shared<LoopLink>(&wake_)) {
    OnExit([pool = pool_, of_process = loop_ == uv_default_loop()] {
      pool->ShutDown();
      if (of_process) Abandonment::BeforeProcessExit();
    });
  }

  Napi::Object Methods(Napi::Env env) {
    auto methods = Napi::Object::New(env);
    Offer(methods, "start", &Engine::Start);
    Offer(methods, "send", &Engine::Send);
    Offer(methods, "warmUp", &Engine::WarmUp);
    Offer(methods, "trim", &Engine::Trim);
    return methods;
  }

 private:
  void Start(const Napi::CallbackInfo &info) {
    const uint32_t id = info[0].As<Napi::Number>();
    auto job = std::make_shared<Job>(id, UnwrapCatalog(info[1]), SettingsOf(info[3]), link_);
    job->program = info[2].As<Napi::String>().Utf16Value();
    pool_->Submit(job);
    jobs_.emplace(id, std::move(job));
    KeepLoopAlive(true);
  }

  void Send(const Napi::CallbackInfo &info) {
    const auto found = jobs_.find(info[0].As<Napi::Number>());
    if (found == jobs_.end()) return;
    Job &job = *found->second;
    presence->host.IsHere();
    WithFrame(info, 1, cm_gate_text_cap(job.gate(), info[1].As<Napi::Number>()),
              [&job](const cm_frame &frame) { job.FeedFromHost(frame); });
    replied_ = true;
  }

  void WarmUp(const Napi::CallbackInfo &) { pool_->WarmUp(); }
  void Trim(const Napi::CallbackInfo &) { pool_->Trim(); }

  void Take(std::string &bytes) override { link_->Take(bytes); }
  bool HasArrivals() const override { return link_->filled(); }

  void Release() override {
    link_->Release();
    if (jobs_.empty()) KeepLoopAlive(false);
  }

  void BeforeDelivery(const cm_frame &frame) override {
    if (IsLastOfGate(frame)) jobs_.erase(frame.run);
  }

  void OnClose() override {
    link_->Close();
    pool_->ShutDown();
    jobs_.clear();
  }

  const std::shared_ptr<Pool> pool_;
  const std::shared_ptr<LoopLink> link_;
  std::unordered_map<uint32_t, std::shared_ptr<Job>> jobs_;
};

}  // namespace

Napi::Value CreateEngine(const Napi::CallbackInfo &info) {
  return std::make_shared<Engine>(NewPool(info[0], info[1]), info[2].As<Napi::Function>())
      ->Methods(info.Env());
}

}  // namespace codemode
