// JavaScript values of the host, as the core and the pool take them. The host's thread only.
#pragma once

#include <napi.h>

#include "binding/pool/pool.h"
#include "binding/threads/text.h"

namespace codemode {

// A `PatternMatcher` of lib/core/core.ts, for as long as the function's handle lasts.
class HostMatcher {
 public:
  explicit HostMatcher(Napi::Function match);
  HostMatcher(const HostMatcher &) = delete;
  HostMatcher &operator=(const HostMatcher &) = delete;
  const cm_engine *engine() const { return &engine_; }

 private:
  cm_match Match(cm_text pattern, cm_text subject) const;

  const Napi::Function match_;
  const cm_engine engine_;
};

// A copy of a string, as UTF-8.
class HostText {
 public:
  explicit HostText(Napi::Value string);
  cm_text text() const { return copy_.frame().text; }

 private:
  InboundFrame copy_;
};

// Empty on failure, with the reason in `problem`.
SharedCatalog CompileCatalog(cm_text description, const cm_engine *engine, std::string &problem);

Napi::Value WrapCatalog(Napi::Env env, SharedCatalog catalog);
SharedCatalog UnwrapCatalog(Napi::Value value);
cm_settings SettingsOf(Napi::Value value);

// From `EngineScripts` of lib/core/addon.ts.
std::shared_ptr<Pool> NewPool(Napi::Value scripts, Napi::Value memory_bytes);

// Reads (type, id, detail, text) from the arguments, starting at `first`, and hands the frame to `feed`.
void WithFrame(const Napi::CallbackInfo &info, size_t first, size_t cap,
               const std::function<void(const cm_frame &)> &feed);

// Calls `callback(run, type, id, detail, text)`. False if that threw, or the environment is ending.
bool CallWithFrame(napi_env env, napi_value callback, const cm_frame &frame);

}  // namespace codemode
