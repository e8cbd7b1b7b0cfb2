#include "parser.h"

/* Far above what models write. It bounds the time for which a run cannot be stopped here. */
#define MAX_UNITS 65536
/* An arrow's head and type arguments are found by trying, so some text is scanned more than once. */
#define MAX_READINGS 16
#define MAX_ARENA_BYTES ((size_t)1 << 24)

/* Fences and unusual line breaks, which lib/prepare/ deals with before and after parsing. */
static bool needs_cleaning(cm_source source) {
  for (uint32_t at = 0; at < source.length; at++) {
    const uint16_t unit = source.units[at];
    if (unit == 0x2028 || unit == 0x2029 || (unit == '\r' && cm_unit_at(source, at + 1) != '\n')) return true;
    if (unit != '`' && unit != '~') continue;
    if (cm_unit_at(source, at + 1) == unit && cm_unit_at(source, at + 2) == unit) return true;
  }
  return false;
}

/* `<code>`, or a language's name on a line of its own. */
static bool at_label(cm_parser *parser) { return cm_at(parser, "<") || cm_peek(parser).on_new_line; }

static bool is_plain(cm_parser *parser) {
  cm_advance(parser);
  if (at_label(parser) || !cm_parse_program(parser) || parser->at.declined) return false;
  /* A `main` that is never called earns a warning. */
  return (!parser->binds_main || parser->returns_main) && !cm_may_hold_mistake(parser);
}

bool cm_prepare_plain(cm_source source, cm_buffer *code, cm_buffer *facts) {
  if (source.length > MAX_UNITS || needs_cleaning(source)) return false;
  _Alignas(16) char storage[2048];
  cm_parser parser = {.source = source, .units_left = MAX_READINGS * (source.length + 1), .in_async = true};
  cm_arena_init(&parser.arena, code->allocator, MAX_ARENA_BYTES, storage, sizeof storage);
  const bool plain = is_plain(&parser);
  if (plain) cm_write_prepared(&parser, code, facts);
  cm_arena_clear(&parser.arena);
  return plain && !code->failed && !facts->failed;
}
