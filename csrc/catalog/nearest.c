#include "nearest.h"

#include <string.h>

/* Longer names are compared by their start, which keeps a search of thousands of tools cheap. */
#define MAX_LETTERS 64
/* A shorter fragment is found inside too many names to mean one of them. */
#define MIN_FRAGMENT 3
#define MAX_LISTED_TOOLS 10

typedef struct letters {
  char text[MAX_LETTERS + 1];
  size_t length;
} letters;

static letters letters_of(cm_text name) {
  static const char prefix[] = "external";
  letters out = {.length = 0};
  for (size_t at = 0; at < name.length; at++) {
    char letter = name.data[at];
    if (letter == '.') out.length = 0;
    if (letter >= 'A' && letter <= 'Z') letter = (char)(letter - 'A' + 'a');
    const bool counts = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (counts && out.length < MAX_LETTERS) out.text[out.length++] = letter;
    const bool after_prefix = at + 1 == sizeof prefix - 1 && out.length == at + 1;
    if (after_prefix && memcmp(out.text, prefix, out.length) == 0) out.length = 0;
  }
  out.text[out.length] = '\0';
  return out;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* Edits from one to the other, a swap of neighbours counting as one. */
static size_t edit_distance(const letters *a, const letters *b) {
  uint8_t rows[3][MAX_LETTERS + 1] = {{0}};
  for (size_t j = 0; j <= b->length; j++) rows[0][j] = (uint8_t)j;
  for (size_t i = 1; i <= a->length; i++) {
    uint8_t *row = rows[i % 3];
    const uint8_t *above = rows[(i + 2) % 3];
    row[0] = (uint8_t)i;
    for (size_t j = 1; j <= b->length; j++) {
      size_t best = smaller(smaller(above[j], row[j - 1]) + 1,
                            above[j - 1] + (a->text[i - 1] != b->text[j - 1] ? 1U : 0U));
      if (i > 1 && j > 1 && a->text[i - 1] == b->text[j - 2] && a->text[i - 2] == b->text[j - 1]) {
        best = smaller(best, rows[(i + 1) % 3][j - 2] + 1U);
      }
      row[j] = (uint8_t)best;
    }
  }
  return rows[a->length % 3][b->length];
}

static bool holds(const letters *whole, const letters *part) {
  return part->length >= MIN_FRAGMENT && strstr(whole->text, part->text) != NULL;
}

uint32_t cm_nearest_tool(const cm_catalog *catalog, cm_text wanted) {
  const letters goal = letters_of(wanted);
  uint32_t nearest = CM_NO_TOOL;
  size_t least = SIZE_MAX;
  for (uint32_t index = 0; index < cm_catalog_size(catalog) && goal.length > 0; index++) {
    const letters name = letters_of(cm_catalog_tool(catalog, index)->name);
    const size_t distance = edit_distance(&goal, &name);
    const size_t longer = goal.length > name.length ? goal.length : name.length;
    const bool close = distance * 5 <= longer * 2 || holds(&name, &goal) || holds(&goal, &name);
    if (close && distance < least) {
      least = distance;
      nearest = index;
    }
  }
  return nearest;
}

bool cm_add_suggestion(cm_buffer *message, const cm_catalog *catalog, cm_text wanted) {
  const uint32_t nearest = cm_nearest_tool(catalog, wanted);
  if (nearest == CM_NO_TOOL) return false;
  const bool punctuated = message->length > 0 && strchr(".?!", message->data[message->length - 1]) != NULL;
  cm_buffer_add_string(message, punctuated ? " Did you mean " : ". Did you mean ");
  cm_buffer_add(message, cm_catalog_tool(catalog, nearest)->name);
  cm_buffer_add_string(message, "?");
  return true;
}

void cm_add_tool_list(cm_buffer *message, const cm_catalog *catalog) {
  const uint32_t size = cm_catalog_size(catalog);
  cm_buffer_add_string(message, size > 0 ? " The tools are " : " There are no tools");
  for (uint32_t index = 0; index < size && index < MAX_LISTED_TOOLS; index++) {
    if (index > 0) cm_buffer_add_string(message, ", ");
    cm_buffer_add(message, cm_catalog_tool(catalog, index)->name);
  }
  if (size > MAX_LISTED_TOOLS) {
    cm_buffer_add_string(message, " and ");
    cm_buffer_add_integer(message, size - MAX_LISTED_TOOLS);
    cm_buffer_add_string(message, " more");
  }
  cm_buffer_add_string(message, ".");
}
