#include "prepared.h"

#include "prepare/prepare.h"

namespace codemode {

std::optional<PreparedProgram> PreparePlain(std::u16string_view program) {
  cm_buffer code;
  cm_buffer facts;
  cm_buffer_init(&code, &cm_system_allocator);
  cm_buffer_init(&facts, &cm_system_allocator);
  std::optional<PreparedProgram> prepared;
  if (cm_prepare_plain({reinterpret_cast<const uint16_t *>(program.data()), program.size()}, &code, &facts)) {
    prepared = {{reinterpret_cast<const char16_t *>(code.data), code.length / sizeof(char16_t)},
                {facts.data, facts.data + facts.length}};
  }
  cm_buffer_clear(&code);
  cm_buffer_clear(&facts);
  return prepared;
}

}  // namespace codemode
