#include "script.h"

namespace codemode {
namespace {

class BorrowedSource final : public v8::String::ExternalOneByteStringResource {
 public:
  explicit BorrowedSource(const std::string &text) : text_(text) {}
  const char *data() const override { return text_.data(); }
  size_t length() const override { return text_.size(); }

 private:
  const std::string &text_;
};

}  // namespace

v8::MaybeLocal<v8::Value> Script::Evaluate(v8::Isolate *isolate, v8::Local<v8::Context> context) const {
  using Compiler = v8::ScriptCompiler;
  Compiler::CachedData *cached = nullptr;  // owned by `source`
  {
    const std::lock_guard lock(mutex_);
    if (cache_) cached = new Compiler::CachedData(cache_->data, cache_->length);
  }
  if (cached == nullptr && !offered_.empty())
    cached = new Compiler::CachedData(reinterpret_cast<const uint8_t *>(offered_.data()),
                                      static_cast<int>(offered_.size()));
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): V8 deletes it with the string
  const auto text = v8::String::NewExternalOneByte(isolate, new BorrowedSource(source_)).ToLocalChecked();
  Compiler::Source source(text, compat::Origin(isolate, NewName(isolate, name_.c_str())), cached);
  const auto first_time = eager_ ? Compiler::kEagerCompile : Compiler::kNoCompileOptions;

  v8::Local<v8::Script> script;
  v8::Local<v8::Value> value;
  if (!Compiler::Compile(context, &source, cached != nullptr ? Compiler::kConsumeCodeCache : first_time)
           .ToLocal(&script) ||
      !script->Run(context).ToLocal(&value)) {
    return {};
  }
  if (cached == nullptr || cached->rejected) {
    // Made after the run, so that it holds the functions which that compiled. It holds code, never state.
    std::unique_ptr<Compiler::CachedData> made(Compiler::CreateCodeCache(script->GetUnboundScript()));
    const std::lock_guard lock(mutex_);
    if (!cache_) cache_ = std::move(made);
  }
  return value;
}

}  // namespace codemode
