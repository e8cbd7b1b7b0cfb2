#include "port.h"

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
  static constexpr std::array<std::pair<const char *, v8::FunctionCallback>, 7> kFunctions{{
      {"send", Dispatch<&Port::Send>},
      {"hasRoomForLogs", Dispatch<&Port::HasRoomForLogs>},
      {"nextEvent", Dispatch<&Port::NextEvent>},
      {"hasTool", Dispatch<&Port::HasTool>},
      {"toolNames", Dispatch<&Port::ToolNames>},
      {"load", Dispatch<&Port::Load>},
      {"now", Dispatch<&Port::Now>},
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

void Port::Send(Info info) {
  if (job_ == nullptr || !info[3]->IsString()) return;
  isolate_.CheckRefusedBuffer();
  if (job_->ended()) return;
  v8::Isolate *isolate = isolate_.get();
  const uint32_t type = WordOf(info[0]);
  const auto text = info[3].As<v8::String>();
  // What a replay would cost, from which the run decides when it may give up its isolate.
  const uint32_t detail = type == CM_FRAME_GUEST_IDLE
                              ? std::min<uint64_t>(job_->UsedCpuNs() / 1000, UINT32_MAX)
                              : WordOf(info[2]);
  InboundFrame inbound(cm_gate_text_cap(job_->gate(), type), type, WordOf(info[1]), detail, text->Length());
  inbound.Write([&](char *out, size_t room) { return compat::WriteUtf8(isolate, text, out, room); });
  cm_gate_feed(job_->gate(), &inbound.frame(), &engine_);
  if (type != CM_FRAME_GUEST_CALL) return;
  job_->WaitForRoom();
  // Matching a pattern may have caught the request.
  if (job_->ended()) isolate->TerminateExecution();
}

void Port::HasRoomForLogs(Info info) {
  info.GetReturnValue().Set(job_ != nullptr && cm_gate_text_cap(job_->gate(), CM_FRAME_GUEST_LOG) > 0);
}

void Port::NextEvent(Info info) {
  v8::Isolate *isolate = isolate_.get();
  cm_frame event{};
  if (job_ == nullptr || !cm_gate_next_event(job_->gate(), &engine_, &event)) return;
  v8::Local<v8::String> text;
  if (!NewString(isolate, std::string_view(event.text.data, event.text.length)).ToLocal(&text)) {
    job_->Stop(CM_STOP_MEMORY);
    return;
  }
  const auto word = [&](uint32_t value) { return v8::Integer::NewFromUnsigned(isolate, value); };
  std::array<v8::Local<v8::Value>, 4> fields{word(event.type), word(event.id), word(event.detail), text};
  info.GetReturnValue().Set(v8::Array::New(isolate, fields.data(), fields.size()));
}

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

}  // namespace codemode
