// A program as the guest takes it.
#pragma once

#include <string>

namespace codemode {

// lib/realms/prepare/contract.ts
struct PreparedProgram {
  std::u16string code;
  std::u16string facts;
};

}  // namespace codemode
