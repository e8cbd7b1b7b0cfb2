// One of our own scripts. Every isolate shares its text and, after the first, its compiled code.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/base.h"
#include "v8_compat.h"

namespace codemode {

class Script {
 public:
  // `source` is ASCII. An eager script has all its functions compiled into the cache.
  Script(std::string name, std::string source, bool eager)
      : name_(std::move(name)), source_(std::move(source)), eager_(eager) {}

  // Compiled code from an earlier process. Only before Evaluate.
  void Offer(std::string cache) { offered_ = std::move(cache); }

  // The script must outlive the isolate.
  v8::MaybeLocal<v8::Value> Evaluate(v8::Isolate *isolate, v8::Local<v8::Context> context) const;

 private:
  const std::string name_;
  const std::string source_;
  const bool eager_;
  std::string offered_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<v8::ScriptCompiler::CachedData> cache_;  // set once
};

struct Scripts {
  Scripts(std::string preparer_source, std::string runtime_source)
      : preparer("codemode:preparer", std::move(preparer_source), false),
        runtime("codemode:runtime", std::move(runtime_source), true) {}

  Script preparer;
  Script runtime;
  std::map<std::string, Script> modules;
};

// Empty when the text is longer than a string can be.
inline v8::MaybeLocal<v8::String> NewString(v8::Isolate *isolate, std::string_view utf8) {
  // V8's decoder is several times slower than this check and a copy.
  if (cm_text_is_ascii({utf8.data(), utf8.size()})) {
    return v8::String::NewFromOneByte(isolate, reinterpret_cast<const uint8_t *>(utf8.data()),
                                      v8::NewStringType::kNormal, static_cast<int>(utf8.size()));
  }
  return v8::String::NewFromUtf8(isolate, utf8.data(), v8::NewStringType::kNormal,
                                 static_cast<int>(utf8.size()));
}

inline v8::MaybeLocal<v8::String> NewString(v8::Isolate *isolate, std::u16string_view units) {
  return v8::String::NewFromTwoByte(isolate, reinterpret_cast<const uint16_t *>(units.data()),
                                    v8::NewStringType::kNormal, static_cast<int>(units.size()));
}

inline v8::Local<v8::String> NewName(v8::Isolate *isolate, const char *name) {
  return v8::String::NewFromUtf8(isolate, name, v8::NewStringType::kInternalized).ToLocalChecked();
}

// Empty when the property is missing or of another type, or the isolate is terminating.
inline v8::Local<v8::Function> FunctionOf(v8::Isolate *isolate, v8::Local<v8::Object> object,
                                          const char *name) {
  v8::Local<v8::Value> value;
  const bool found = object->Get(isolate->GetCurrentContext(), NewName(isolate, name)).ToLocal(&value);
  return found && value->IsFunction() ? value.As<v8::Function>() : v8::Local<v8::Function>();
}

}  // namespace codemode
