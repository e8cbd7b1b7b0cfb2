#include "port.h"

#include <uv.h>

#include <vector>

#include "binding/threads/text.h"

namespace codemode {
namespace {

// Slots 0 to 3 are the embedder's, and Node never sees this isolate.
constexpr uint32_t kPortSlot = 0;

uint32_t WordOf(v8::Local<v8::Value> value) {
  return value->IsUint32() ? value.As<v8::Uint32>()->Value() : 0;
}

}  // namespace

Port::Port(Isolate &isolate, const Scripts &scripts)
    : isolate_(isolate),
      scripts_(scripts),
      engine_{
          .match =
              [](void *self, cm_text pattern, cm_text subject) {
                return static_cast<Port *>(self)->patterns_.Match(pattern, subject);
              },
          .should_stop = [](void *self) { return static_cast<Port *>(self)->job_->ended(); },
          .context = this,
      } {}

template <void (Port::*kMethod)(Port::Info)>
void Port::Dispatch(Info info) {
  (static_cast<Port *>(info.GetIsolate()->GetData(kPortSlot))->*kMethod)(info);
}

v8::MaybeLocal<v8::Object> Port::Create() {
  static constexpr std::array<std::pair<const char *, v8::FunctionCallback>, 11> kFunctions{{
      {"call", Dispatch<&Port::Call>},
      {"log", Dispatch<&Port::Log>},
      {"warn", Dispatch<&Port::Warn>},
      {"succeed", Dispatch<&Port::Succeed>},
      {"fail", Dispatch<&Port::Fail>},
      {"stop", Dispatch<&Port::Stop>},
      {"hasTool", Dispatch<&Port::HasTool>},
      {"toolNames", Dispatch<&Port::ToolNames>},
      {"load", Dispatch<&Port::Load>},
      {"now", Dispatch<&Port::Now>},
      {"random", Dispatch<&Port::Random>},
  }};
  v8::Isolate *isolate = isolate_.get();
  const auto context = isolate_.context();
  isolate->SetData(kPortSlot, this);
  if (!patterns_.Capture(isolate)) return {};
  const auto port = v8::Object::New(isolate);
  for (const auto &[name, callback] : kFunctions) {
    v8::Local<v8::Function> function;
    if (!v8::Function::New(context, callback, {}, 0, v8::ConstructorBehavior::kThrow).ToLocal(&function) ||
        port->CreateDataProperty(context, NewName(isolate, name), function).IsNothing()) {
      return {};
    }
  }
  return port;
}

void Port::Feed(uint32_t type, uint32_t id, uint32_t detail, v8::Local<v8::Value> text,
                v8::Local<v8::Value> name) {
  if (job_ == nullptr) return;
  isolate_.CheckRefusedBuffer();
  if (job_->ended()) return;
  v8::Isolate *isolate = isolate_.get();
  const auto as_string = [&](v8::Local<v8::Value> value) {
    return !value.IsEmpty() && value->IsString() ? value.As<v8::String>() : v8::String::Empty(isolate);
  };
  const auto writer = [&](v8::Local<v8::Value> value) {
    return [&, value](char *out, size_t room) {
      return compat::WriteUtf8(isolate, as_string(value), out, room);
    };
  };
  const size_t name_units = name.IsEmpty() ? 0 : as_string(name)->Length() + 1;
  InboundFrame inbound(job_->run(), type, id, detail, name_units + as_string(text)->Length());
  if (name_units > 0) {
    inbound.Append(writer(name));
    inbound.Append([](char *out, size_t) { return *out = '\n', 1; });
  }
  inbound.Append(writer(text));
  cm_run_feed(job_->run(), &inbound.frame(), &engine_);
  // Matching a pattern may have caught the request.
  if (type == CM_FRAME_GUEST_CALL && job_->ended()) isolate->TerminateExecution();
}

void Port::Call(Info info) { Feed(CM_FRAME_GUEST_CALL, WordOf(info[0]), 0, info[2], info[1]); }

void Port::Log(Info info) {
  Feed(CM_FRAME_GUEST_LOG, 0, 0, info[0]);
  info.GetReturnValue().Set(job_ != nullptr && cm_run_text_cap(job_->run(), CM_FRAME_GUEST_LOG) > 0);
}

void Port::Stop(Info info) { Feed(CM_FRAME_STOP, 0, WordOf(info[0]), info[1]); }

void Port::HasTool(Info info) {
  if (job_ == nullptr) return;
  const v8::String::Utf8Value name(isolate_.get(), info[0]);
  const cm_text text{*name, static_cast<size_t>(name.length())};
  info.GetReturnValue().Set(cm_catalog_find(job_->catalog(), text) != CM_NO_TOOL);
}

void Port::ToolNames(Info info) {
  if (job_ == nullptr) return;
  std::vector<v8::Local<v8::Value>> names(cm_catalog_size(job_->catalog()));
  for (uint32_t index = 0; index < names.size(); index++) {
    const cm_text name = cm_catalog_tool(job_->catalog(), index)->name;
    if (!NewString(isolate_.get(), std::string_view(name.data, name.length)).ToLocal(&names[index])) return;
  }
  info.GetReturnValue().Set(v8::Array::New(isolate_.get(), names.data(), names.size()));
}

void Port::Load(Info info) {
  const v8::String::Utf8Value name(isolate_.get(), info[0]);
  const auto module = scripts_.modules.find(*name == nullptr ? "" : *name);
  v8::Local<v8::Value> value;
  if (module != scripts_.modules.end() &&
      module->second.Evaluate(isolate_.get(), isolate_.context()).ToLocal(&value)) {
    info.GetReturnValue().Set(value);
  }
}

void Port::Now(Info info) {
  const uint64_t whole_us = system::NowNs() / 1000;
  info.GetReturnValue().Set(static_cast<double>(whole_us) / 1000);
}

void Port::Random(Info info) {
  uint32_t word = 0;
  if (uv_random(nullptr, nullptr, &word, sizeof word, 0, nullptr) != 0 && job_ != nullptr) {
    job_->Stop(CM_STOP_ENGINE, "the system gave no random numbers");
  }
  info.GetReturnValue().Set(word);
}

}  // namespace codemode
