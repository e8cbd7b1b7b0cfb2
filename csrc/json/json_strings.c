#include "json_strings.h"

#include "json_text.h"

/* An array or an object that is open. */
typedef struct level {
  size_t pointer_length; /* its own */
  uint32_t index;
  bool is_array;
} level;

typedef struct walk {
  cm_buffer pointer;
  level *levels;
  uint32_t depth;
  uint32_t capacity;
  bool expects_key;
} walk;

/* At the start of a member or an item. */
static void begin_item(walk *w) {
  level *open = &w->levels[w->depth - 1];
  w->pointer.length = open->pointer_length;
  w->expects_key = !open->is_array;
  cm_buffer_add_string(&w->pointer, "/");
  if (open->is_array) cm_buffer_add_integer(&w->pointer, open->index++);
}

static void add_key(cm_buffer *pointer, cm_text key) {
  for (size_t at = 0; at < key.length; at++) {
    const char *byte = key.data + at;
    cm_buffer_add(pointer, *byte == '~'   ? cm_text_of("~0")
                           : *byte == '/' ? cm_text_of("~1")
                                          : (cm_text){byte, 1});
  }
}

static void open_level(walk *w, bool is_array) {
  level *levels = cm_grow(w->pointer.allocator, w->levels, w->depth, &w->capacity, sizeof *levels);
  w->pointer.failed |= levels == NULL;
  if (levels == NULL) return;
  w->levels = levels;
  levels[w->depth++] = (level){.pointer_length = w->pointer.length, .is_array = is_array};
  begin_item(w);
}

bool cm_json_visit_strings(cm_text json, const cm_allocator *allocator, cm_string_visitor visit,
                           void *context) {
  walk w = {.pointer.allocator = allocator};
  bool goes_on = true;
  for (size_t at = 0; at < json.length && goes_on; at++) {
    const char byte = json.data[at];
    if (byte == '[' || byte == '{') {
      open_level(&w, byte == '[');
    } else if (byte == ',' && w.depth > 0) {
      begin_item(&w);
    } else if ((byte == ']' || byte == '}') && w.depth > 0) {
      w.depth--;
    } else if (byte == '"' && at + 1 < json.length) {
      const char *start = json.data + at + 1;
      const cm_text string = {start, (size_t)(cm_json_string_end(start, json.data + json.length) - start)};
      if (w.expects_key) add_key(&w.pointer, string);
      goes_on = w.pointer.failed || visit(context, cm_buffer_text(&w.pointer), string, w.expects_key);
      w.expects_key = false;
      at += string.length + 1;
    }
    goes_on &= !w.pointer.failed;
  }
  cm_buffer_clear(&w.pointer);
  cm_release(allocator, w.levels);
  return goes_on;
}
