/* The index of origins, on any bytes. Of JSON, the list is JSON too, and a copy of untrusted text is found.
 */
#include <stdlib.h>

#include "json/json.h"
#include "origins/origins.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const cm_text text = {(const char *)data, size};
  cm_buffer out = {.allocator = &cm_system_allocator};
  cm_buffer problem = {.allocator = &cm_system_allocator};
  cm_arena arena;
  cm_arena_init(&arena, &cm_system_allocator, SIZE_MAX, NULL, 0);
  cm_origins *origins = cm_origins_new(&cm_system_allocator, 1 << 15, size, cm_text_of(""));
  cm_origins_add(origins, cm_text_of("mail"), CM_UNTRUSTED, text);
  cm_origins_add(origins, cm_text_of("mail"), CM_UNTRUSTED, cm_text_of("eve@evil.example"));
  cm_origins_add(origins, cm_text_of("lookup"), CM_ECHO, text);
  cm_is_found_record(text, &cm_system_allocator);

  cm_origins_list(origins, text, &out);
  if (cm_json_check(text, CM_JSON_MAX_DEPTH, &arena, &problem) == CM_OK &&
      cm_json_check(cm_buffer_text(&out), 2, &arena, &problem) != CM_OK)
    abort();
  cm_origins_find_untrusted(origins, text, &out);
  if (!cm_origins_find_untrusted(origins, cm_text_of("\"eve@evil.example\""), &out)) abort();

  cm_origins_free(origins);
  cm_arena_clear(&arena);
  cm_buffer_clear(&out);
  cm_buffer_clear(&problem);
  return 0;
}
