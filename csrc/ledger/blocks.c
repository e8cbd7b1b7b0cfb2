#include "blocks.h"

/* Bounds the time that a huge source takes. */
#define MAX_BYTES_READ 100000

static const char *const SIGNS_OF_NO_ORDER[] = {"for (", "for(",        "while (", "while(",
                                                ".map(", "Promise.all", NULL};

/* Returns whether the calls may come in any order. NOLINTNEXTLINE(misc-no-recursion) */
static bool add_calls(cm_blocks *blocks, const cm_functions *functions, cm_text code, int depth) {
  if (depth > CM_MAX_HELPER_DEPTH || (blocks->bytes_read += code.length) > MAX_BYTES_READ) return false;
  bool is_unordered = cm_source_holds_any(code, SIGNS_OF_NO_ORDER);
  for (cm_text name; blocks->count < CM_MAX_BLOCK_CALLS && (name = cm_source_take_name(&code)).length > 0;) {
    const cm_text tool = cm_tool_named(functions, name).id;
    const cm_helper *helper = cm_helper_named(functions, name);
    if (tool.length > 0) {
      blocks->calls[blocks->count++] = (cm_block_call){.tool = cm_source_hash(tool)};
    } else if (helper != NULL && helper != cm_helper_around(functions, name)) {
      const size_t before = blocks->count;
      /* A helper's loop around one call is mostly a retry of its own. */
      is_unordered |= add_calls(blocks, functions, helper->body, depth + 1) && blocks->count > before + 1;
    }
  }
  return is_unordered;
}

void cm_blocks_add(cm_blocks *blocks, const cm_functions *functions, cm_text code) {
  const size_t first = blocks->count;
  const bool is_unordered = add_calls(blocks, functions, code, 0);
  /* Nothing comes before a call that is alone. */
  if (blocks->count == first + 1 && !is_unordered) blocks->count = first;
  for (size_t at = first; at < blocks->count; at++) {
    blocks->calls[at].block = (uint16_t)first;
    blocks->calls[at].is_unordered = is_unordered;
  }
}

bool cm_blocks_go_back_to(const cm_blocks *blocks, cm_text tool, cm_text failed) {
  if (blocks->count == 0) return false;
  const uint32_t tool_hash = cm_source_hash(tool), failed_hash = cm_source_hash(failed);
  for (size_t at = 0; at < blocks->count; at++) {
    const cm_block_call *call = &blocks->calls[at];
    if (call->tool != tool_hash) continue;
    for (size_t other = call->is_unordered ? call->block : at + 1;
         other < blocks->count && blocks->calls[other].block == call->block; other++) {
      if (failed.length == 0 || blocks->calls[other].tool == failed_hash) return true;
    }
  }
  return false;
}
