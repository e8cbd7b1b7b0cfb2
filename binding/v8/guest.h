// A fresh isolate with the guest runtime installed. It is built ahead of time, runs one program on the thread
// that built it, and is destroyed.
#pragma once

#include <initializer_list>
#include <vector>

#include "port.h"
#include "prepared.h"

namespace codemode {

class Guest {
 public:
  Guest(node::MultiIsolatePlatform *platform, const Scripts &scripts, size_t memory_bytes);

  // Returns when the job has ended, after which the guest is spent.
  void Run(Job &job, const PreparedProgram &program);

 private:
  // `Guest` in lib/realms/guest/contract.ts.
  enum Method { kLoad, kFailToCompile, kRejected, kHandled, kStep, kMethodCount };

  struct Rejection {
    v8::Global<v8::Promise> promise;
    bool handled;
  };

  bool Install(const Scripts &scripts, size_t memory_bytes);
  // Ends the job, and returns nothing, if the runtime throws.
  v8::MaybeLocal<v8::Value> Call(Method method, std::initializer_list<v8::Local<v8::Value>> arguments);
  void Start(const PreparedProgram &program);
  void ReportRejections();
  // Returns false when only an event can move the program on.
  bool Step();

  Isolate isolate_;
  Port port_;
  v8::Global<v8::Object> runtime_;
  v8::Global<v8::String> file_name_;
  std::array<v8::Global<v8::Function>, kMethodCount> methods_;
  std::vector<Rejection> rejections_;
  Job *job_ = nullptr;
  bool installed_ = false;
  // Last, so that it is left before any of the above is destroyed.
  Isolate::Scope scope_;
};

}  // namespace codemode
