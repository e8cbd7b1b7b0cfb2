// What a helper may still ask of the kernel once it has started: memory, threads, clocks, and the descriptors
// that it has. Any other system call fails with EPERM.
#pragma once

#include <cstdint>

namespace codemode {

// lib/engines/process/helper.ts mirrors it.
enum Refusal : uint32_t { kRefusedFile = 1, kRefusedSocket = 2, kRefusedProgram = 4, kRefusedSignal = 8 };

// Sets a seccomp filter on all threads, for good, where the system has that. Then tries each thing that it
// should refuse, and returns the Refusal flags of those that it did.
uint32_t Confine();

}  // namespace codemode
