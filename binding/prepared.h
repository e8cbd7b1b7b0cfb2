// A program as the guest takes it, and the core's quick way to one.
#pragma once

#include <optional>
#include <string>

namespace codemode {

// lib/prepare/contract.ts
struct PreparedProgram {
  std::u16string code;
  std::u16string facts;
};

// Empty when the core declines, and the program needs the full parser.
std::optional<PreparedProgram> PreparePlain(std::u16string_view program);

}  // namespace codemode
