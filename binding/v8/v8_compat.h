// Every difference between the V8 versions of Node 20 to 26. No other file tests a version.
#pragma once

#include <node.h>
#include <v8-platform.h>
#include <v8.h>

#include <memory>
#include <string>

#include "base/base.h"

namespace codemode::compat {

// For each isolate, V8 13 adds 28 entries to a part of the process's dispatch table that it never frees.
inline constexpr uint64_t kLeakedPerIsolate = V8_MAJOR_VERSION == 13 ? 448 : 0;

// Funnels V8's four ways of posting a foreground task into one.
class TaskRunner : public v8::TaskRunner {
 public:
  bool IdleTasksEnabled() override { return false; }
  bool NonNestableTasksEnabled() const override { return true; }
  bool NonNestableDelayedTasksEnabled() const override { return true; }

 protected:
  using Task = std::unique_ptr<v8::Task>;
  virtual void Post(Task task, double delay_seconds) = 0;

#if V8_MAJOR_VERSION >= 13
  using Place = const v8::SourceLocation &;
  void PostTaskImpl(Task task, Place) override { Post(std::move(task), 0); }
  void PostNonNestableTaskImpl(Task task, Place) override { Post(std::move(task), 0); }
  void PostDelayedTaskImpl(Task task, double delay, Place) override { Post(std::move(task), delay); }
  void PostNonNestableDelayedTaskImpl(Task task, double delay, Place) override {
    Post(std::move(task), delay);
  }
#else
  void PostTask(Task task) override { Post(std::move(task), 0); }
  void PostNonNestableTask(Task task) override { Post(std::move(task), 0); }
  void PostDelayedTask(Task task, double delay) override { Post(std::move(task), delay); }
  void PostNonNestableDelayedTask(Task task, double delay) override { Post(std::move(task), delay); }
  void PostIdleTask(std::unique_ptr<v8::IdleTask>) override {}
#endif
};

inline void DisposeIsolate(node::MultiIsolatePlatform *platform, v8::Isolate *isolate) {
#if NODE_MAJOR_VERSION >= 24
  platform->DisposeIsolate(isolate);
#else
  platform->UnregisterIsolate(isolate);
  isolate->Dispose();
#endif
}

// A failed CHECK skips the isolate's handlers. Before V8 13 nothing can catch it.
inline void OnFailedCheck([[maybe_unused]] void (*handler)(const char *, int, const char *)) {
#if V8_MAJOR_VERSION >= 13
  v8::V8::SetFatalErrorHandler(handler);
#endif
}

inline v8::ScriptOrigin Origin([[maybe_unused]] v8::Isolate *isolate, v8::Local<v8::String> name) {
#if V8_MAJOR_VERSION >= 12
  return {name};
#else
  return {isolate, name};
#endif
}

// Several times as fast as V8's encoder. False, with `out` spoilt, for other text.
inline bool WriteAscii(v8::Isolate *isolate, v8::Local<v8::String> text, char *out) {
  if (!text->IsOneByte()) return false;
  auto *bytes = reinterpret_cast<uint8_t *>(out);
#if V8_MAJOR_VERSION >= 13
  text->WriteOneByteV2(isolate, 0, text->Length(), bytes);
#else
  text->WriteOneByte(isolate, bytes, 0, text->Length(), v8::String::NO_NULL_TERMINATION);
#endif
  return cm_text_is_ascii({out, static_cast<size_t>(text->Length())});
}

// Writes whole characters, as many as fit, and returns the bytes written.
inline size_t WriteUtf8(v8::Isolate *isolate, v8::Local<v8::String> text, char *out, size_t room) {
  const auto units = static_cast<size_t>(text->Length());
  if (units <= room && WriteAscii(isolate, text, out)) return units;
#if V8_MAJOR_VERSION >= 13
  return text->WriteUtf8V2(isolate, out, room, v8::String::WriteFlags::kReplaceInvalidUtf8);
#else
  return text->WriteUtf8(isolate, out, static_cast<int>(room), nullptr,
                         v8::String::NO_NULL_TERMINATION | v8::String::REPLACE_INVALID_UTF8);
#endif
}

inline std::u16string ToUtf16(v8::Isolate *isolate, v8::Local<v8::String> text) {
  std::u16string units(text->Length(), u'\0');
  auto *out = reinterpret_cast<uint16_t *>(units.data());
#if V8_MAJOR_VERSION >= 13
  text->WriteV2(isolate, 0, text->Length(), out);
#else
  text->Write(isolate, out, 0, text->Length(), v8::String::NO_NULL_TERMINATION);
#endif
  return units;
}

}  // namespace codemode::compat
