#include "patterns.h"

#include "binding/threads/text.h"
#include "script.h"

namespace codemode {

bool Patterns::Capture(v8::Isolate *isolate) {
  isolate_ = isolate;
  const auto context = isolate->GetCurrentContext();
  const auto constructor = FunctionOf(isolate, context->Global(), "RegExp");
  v8::Local<v8::Value> prototype;
  if (constructor.IsEmpty() || !constructor->Get(context, NewName(isolate, "prototype")).ToLocal(&prototype))
    return false;
  exec_.Reset(isolate, FunctionOf(isolate, prototype.As<v8::Object>(), "exec"));
  return !exec_.IsEmpty();
}

v8::MaybeLocal<v8::RegExp> Patterns::Compiled(cm_text pattern) {
  const std::string_view key(pattern.data, pattern.length);
  if (const auto known = compiled_.find(key); known != compiled_.end()) return known->second.Get(isolate_);
  v8::Local<v8::String> source;
  if (!NewString(isolate_, DecodeWtf8(pattern)).ToLocal(&source)) return {};
  // zod writes escapes such as `\-`, which the `u` flag refuses.
  for (const auto flags : {v8::RegExp::kUnicode, v8::RegExp::kNone}) {
    const v8::TryCatch caught(isolate_);
    v8::Local<v8::RegExp> expression;
    if (v8::RegExp::New(isolate_->GetCurrentContext(), source, flags).ToLocal(&expression)) {
      compiled_[std::string(key)].Reset(isolate_, expression);
      return expression;
    }
    if (caught.HasTerminated()) break;
  }
  return {};
}

cm_match Patterns::Match(cm_text pattern, cm_text subject) {
  const v8::HandleScope handles(isolate_);
  const v8::TryCatch caught(isolate_);
  v8::Local<v8::RegExp> expression;
  v8::Local<v8::Value> text;
  v8::Local<v8::Value> found;
  if (!Compiled(pattern).ToLocal(&expression) || !NewString(isolate_, DecodeWtf8(subject)).ToLocal(&text) ||
      !exec_.Get(isolate_)->Call(isolate_->GetCurrentContext(), expression, 1, &text).ToLocal(&found)) {
    return CM_MATCH_STOPPED;
  }
  return found->IsNull() ? CM_MATCH_NO : CM_MATCH_YES;
}

}  // namespace codemode
