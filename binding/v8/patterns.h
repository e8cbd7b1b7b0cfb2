// Schema patterns on the guest's engine, and so under the run's deadline. The program can reach neither the
// expressions nor the `exec` that runs them.
#pragma once

#include <map>
#include <string>

#include "base/base.h"
#include "v8_compat.h"

namespace codemode {

class Patterns {
 public:
  // Before any program has run in the current context.
  bool Capture(v8::Isolate *isolate);
  cm_match Match(cm_text pattern, cm_text subject);

 private:
  v8::MaybeLocal<v8::RegExp> Compiled(cm_text pattern);

  v8::Isolate *isolate_ = nullptr;
  v8::Global<v8::Function> exec_;
  std::map<std::string, v8::Global<v8::RegExp>, std::less<>> compiled_;
};

}  // namespace codemode
