#include "json.h"

#include <cJSON.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "json_text.h"

/* cJSON's hooks are global, so they look here for the parse that is under way on this thread. */
typedef struct parse_memory {
  cm_arena *arena;
  char *latest; /* the block on top of the arena, if it can be given back */
} parse_memory;

static _Thread_local parse_memory *current_parse;

static void *allocate_hook(size_t size) {
  parse_memory *memory = current_parse;
  if (memory == NULL) return malloc(size);
  const char *top = memory->arena->next;
  char *block = cm_arena_take(memory->arena, size);
  memory->latest = block == top ? block : NULL;
  return block;
}

/* Newer cJSON allocates and frees a copy of every number, so the latest block is reused. */
static void free_hook(void *block) {
  parse_memory *memory = current_parse;
  if (memory == NULL) {
    free(block);
  } else if (block != NULL && block == memory->latest) {
    memory->arena->next = block;
    memory->latest = NULL;
  }
}

static void install_hooks(void) {
  static atomic_bool installed;
  static atomic_flag claimed = ATOMIC_FLAG_INIT;
  /* A thread that loses the race waits for three stores. */
  while (!atomic_load_explicit(&installed, memory_order_acquire)) {
    if (atomic_flag_test_and_set(&claimed)) continue;
    cJSON_InitHooks(&(cJSON_Hooks){allocate_hook, free_hook});
    atomic_store_explicit(&installed, true, memory_order_release);
  }
}

cm_status cm_json_check(cm_text text, size_t max_depth, cm_arena *arena, cm_buffer *problem) {
  bool has_misread = false;
  return cm_json_scan(text, max_depth, arena, &has_misread, problem);
}

cm_status cm_json_parse(cm_text text, size_t max_depth, cm_arena *arena, const cm_json **value,
                        cm_buffer *problem) {
  *value = NULL;
  bool has_misread = false;
  const cm_status status = cm_json_scan(text, max_depth, arena, &has_misread, problem);
  if (status != CM_OK) return status;
  if (has_misread) {
    char *respelt = cm_arena_take(arena, text.length);
    if (respelt == NULL) return CM_NOMEM;
    text = cm_json_unescape(text, true, respelt);
  }

  install_hooks();
  parse_memory memory = {.arena = arena};
  current_parse = &memory;
  /* cJSON reads past the end only of malformed text, so a NUL-terminated copy is not needed. */
  *value = cJSON_ParseWithLength(text.data, text.length);
  current_parse = NULL;
  return *value != NULL ? CM_OK : CM_NOMEM;
}

const char *cm_json_string_end(const char *at, const char *end) {
  for (;;) {
    const char *quote = memchr(at, '"', (size_t)(end - at));
    if (quote == NULL) return end - 1;
    const char *backslashes = quote;
    while (backslashes > at && backslashes[-1] == '\\') backslashes--;
    if ((quote - backslashes) % 2 == 0) return quote;
    at = quote + 1;
  }
}

bool cm_json_deeper_than(cm_text text, size_t max_depth) {
  if (text.length <= max_depth) return false;
  const char *end = text.data + text.length;
  size_t depth = 0;
  for (const char *at = text.data; at < end; at++) {
    if (*at == '"') {
      at = cm_json_string_end(at + 1, end);
    } else if (*at == '[' || *at == '{') {
      if (++depth > max_depth) return true;
    } else if ((*at == ']' || *at == '}') && depth > 0) {
      depth--;
    }
  }
  return false;
}

const cm_json *cm_json_member(const cm_json *object, const char *key) {
  if (!cJSON_IsObject(object)) return NULL;
  const cm_json *member = object->child;
  while (member != NULL && (member->string[0] != key[0] || strcmp(member->string, key) != 0)) {
    member = member->next;
  }
  return member;
}

void cm_json_add_text(cm_buffer *buffer, const cm_json *string) {
  if (cJSON_IsString(string)) cm_json_add_tree_text(buffer, string->valuestring);
}
