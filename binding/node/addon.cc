// The module's exports: `Addon` in lib/core/addon.ts. Loading it calls nothing of V8's, so that a binary for
// another Node can still be told apart by its `abi`.
#include <napi.h>
#include <node_version.h>

#include "binding/threads/text.h"
#include "engine.h"
#include "helper_end.h"
#include "host_values.h"
#include "hosted_gate.h"
#include "hosted_run.h"
#include "record/journal.h"
#include "serve.h"

namespace codemode {
namespace {

Napi::Value Compile(const Napi::CallbackInfo &info) {
  const HostMatcher matcher(info[1].As<Napi::Function>());
  std::string problem;
  auto catalog = CompileCatalog(TextOf(info[0].As<Napi::String>().Utf8Value()), matcher.engine(), problem);
  if (!catalog) throw Napi::Error::New(info.Env(), problem);
  return WrapCatalog(info.Env(), std::move(catalog));
}

// What `fill` adds to an empty buffer.
template <typename Fill>
Napi::Value Written(Napi::Env env, Fill fill) {
  cm_buffer text;
  cm_buffer_init(&text, &cm_system_allocator);
  const std::unique_ptr<cm_buffer, void (*)(cm_buffer *)> owner(&text, cm_buffer_clear);
  fill(&text);
  if (text.failed) throw Napi::Error::New(env, "Out of memory");
  return Napi::String::New(env, text.data, text.length);
}

Napi::Value DescribeJournal(const Napi::CallbackInfo &info) {
  const HostText journal(info[0]);
  return Written(info.Env(), [&](cm_buffer *out) {
    cm_journal_describe(out, journal.text(), info[1].As<Napi::Number>());
  });
}

Napi::Value MessageChunk(const Napi::CallbackInfo &info) {
  const auto kind = static_cast<cm_message_kind>(info[0].As<Napi::Number>().Uint32Value());
  const auto at_ms = static_cast<uint64_t>(info[1].As<Napi::Number>().Int64Value());
  const HostText name(info[2]);
  const HostText json(info[3]);
  return Written(info.Env(),
                 [&](cm_buffer *out) { cm_journal_add_message(out, kind, at_ms, name.text(), json.text()); });
}

Napi::Value VerdictChunk(const Napi::CallbackInfo &info) {
  const HostText text(info[4]);
  const auto effect = static_cast<cm_effect>(info[3].As<Napi::Number>().Uint32Value());
  return Written(info.Env(), [&](cm_buffer *out) {
    cm_journal_add_verdict_chunk(out, info[0].ToBoolean(), info[1].As<Napi::Number>(),
                                 info[2].As<Napi::Number>(), effect, text.text());
  });
}

Napi::Value Exhaustion(const Napi::CallbackInfo &info) {
  const char *cause = Pool::Exhaustion();
  return cause == nullptr ? info.Env().Undefined() : Napi::String::New(info.Env(), cause);
}

void NoteExitCode(const Napi::CallbackInfo &info) { Abandonment::NoteExitCode(info[0].As<Napi::Number>()); }

Napi::Object Export(Napi::Env env, Napi::Object exports) {
  exports.Set("abi", NODE_MODULE_VERSION);
  exports.Set("compileCatalog", Napi::Function::New<Compile>(env));
  exports.Set("createEngine", Napi::Function::New<CreateEngine>(env));
  exports.Set("HostedRun", HostedRun::Class(env));
  exports.Set("HostedGate", HostedGate::Class(env));
  exports.Set("messageChunk", Napi::Function::New<MessageChunk>(env));
  exports.Set("describeJournal", Napi::Function::New<DescribeJournal>(env));
  exports.Set("verdictChunk", Napi::Function::New<VerdictChunk>(env));
  exports.Set("serve", Napi::Function::New<Serve>(env));
  exports.Set("spawnHelper", Napi::Function::New<SpawnHelper>(env));
  exports.Set("exhaustion", Napi::Function::New<Exhaustion>(env));
  exports.Set("noteExitCode", Napi::Function::New<NoteExitCode>(env));
  return exports;
}

}  // namespace

}  // namespace codemode

using codemode::Export;
NODE_API_MODULE(codemode_isolate, Export)
