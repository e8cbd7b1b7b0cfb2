/* Changes that keep every line where it is, and the columns that they move: lib/prepare/edits.ts. */
#include "parser.h"

void cm_replace(cm_parser *parser, uint32_t start, uint32_t end, const char *text) {
  if (parser->at.declined) return;
  cm_edit *edits = cm_arena_grow(&parser->arena, parser->edits, parser->at.edit_count, &parser->edit_capacity,
                                 sizeof(cm_edit));
  if (edits == NULL) {
    cm_give_up(parser);
    return;
  }
  parser->edits = edits;
  edits[parser->at.edit_count++] = (cm_edit){{start, end}, text};
}

void cm_blank_from(cm_parser *parser, uint32_t start) {
  cm_replace(parser, start, parser->at.previous_end, "");
  parser->at.blanked_up_to = parser->at.previous_end;
}

static void add_units(cm_buffer *code, const uint16_t *units, size_t count) {
  cm_buffer_add(code, (cm_text){(const char *)units, count * sizeof *units});
}

static void add_ascii(cm_buffer *code, const char *text) {
  for (; *text != '\0'; text++) add_units(code, &(uint16_t){(uint16_t)*text}, 1);
}

static void write_code(const cm_parser *parser, cm_buffer *code) {
  const uint16_t *units = parser->source.units;
  uint32_t done = 0;
  add_ascii(code, "(async function(){");
  for (size_t index = 0; index < parser->at.edit_count; index++) {
    const cm_edit *edit = &parser->edits[index];
    add_units(code, units + done, edit->span.start - done);
    add_ascii(code, edit->text);
    for (size_t at = edit->span.start + strlen(edit->text); at < edit->span.end; at++) {
      add_ascii(code, units[at] == '\n' ? "\n" : units[at] == '\r' ? "\r" : " ");
    }
    done = edit->span.end;
  }
  add_units(code, units + done, parser->source.length - done);
  add_ascii(code, "\n})");
}

static void write_names(const cm_parser *parser, cm_buffer *facts) {
  cm_buffer_add_string(facts, "\"names\":[");
  for (size_t index = 0; index < parser->at.tool_count; index++) {
    cm_buffer_add_string(facts, index > 0 ? ",\"" : "\"");
    for (uint32_t at = parser->tools[index].start; at < parser->tools[index].end; at++) {
      cm_buffer_add(facts, (cm_text){&(char){(char)parser->source.units[at]}, 1});
    }
    cm_buffer_add_string(facts, "\"");
  }
  cm_buffer_add_string(facts, "]");
}

static void write_shifts(const cm_parser *parser, cm_buffer *facts) {
  uint32_t line = 1;
  uint32_t line_start = 0;
  uint32_t counted = 0;
  size_t added_to_line = 0;
  bool any = false;
  for (size_t index = 0; index < parser->at.edit_count; index++) {
    const cm_edit *edit = &parser->edits[index];
    const size_t room = edit->span.end - edit->span.start;
    if (strlen(edit->text) <= room) continue;
    while (counted < edit->span.end) {
      if (parser->source.units[counted++] != '\n') continue;
      line++;
      line_start = counted;
      added_to_line = 0;
    }
    added_to_line += strlen(edit->text) - room;
    cm_buffer_add_string(facts, any ? ",[" : ",\"shifts\":[[");
    cm_buffer_add_integer(facts, line);
    cm_buffer_add_string(facts, ",");
    cm_buffer_add_integer(facts, edit->span.end - line_start + 1 + added_to_line);
    cm_buffer_add_string(facts, ",-");
    cm_buffer_add_integer(facts, added_to_line);
    cm_buffer_add_string(facts, "]");
    any = true;
  }
  if (any) cm_buffer_add_string(facts, "]");
}

void cm_write_prepared(const cm_parser *parser, cm_buffer *code, cm_buffer *facts) {
  write_code(parser, code);
  cm_buffer_add_string(facts, "{");
  write_names(parser, facts);
  write_shifts(parser, facts);
  cm_buffer_add_string(facts, "}");
}
