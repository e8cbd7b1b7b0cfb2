#include "nearest.h"

#include <string.h>

#include "base/ascii.h"

/* Longer names are compared by their start, which keeps a search of thousands of tools cheap. */
#define MAX_LETTERS 64
/* A shorter fragment is found inside too many names to mean one of them. */
#define MIN_FRAGMENT 3
/* Shorter names that are one letter apart are usually two words. */
#define MIN_TYPO_LETTERS 6
#define MAX_LISTED_TOOLS 10

typedef struct letters {
  char text[MAX_LETTERS + 1];
  size_t length;
} letters;

static letters letters_of(cm_text name) {
  letters out = {.length = 0};
  for (size_t at = 0; at < name.length && out.length < MAX_LETTERS; at++) {
    const char letter = cm_to_lower(name.data[at]);
    if (cm_is_lower(letter) || cm_is_digit(letter) || (unsigned char)letter >= 0x80)
      out.text[out.length++] = letter;
  }
  out.text[out.length] = '\0';
  return out;
}

/* What follows `prefix`, which is in lower case, or else the whole name. */
static cm_text after(cm_text name, const char *prefix) {
  size_t at = 0;
  while (prefix[at] != '\0' && at < name.length && cm_to_lower(name.data[at]) == prefix[at]) at++;
  return prefix[at] == '\0' ? (cm_text){name.data + at, name.length - at} : name;
}

static cm_text bare_tool_name(cm_text name) {
  size_t start = name.length;
  while (start > 0 && name.data[start - 1] != '.') start--;
  return start > 0 ? after((cm_text){name.data + start, name.length - start}, "external")
                   : after(name, "external");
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

bool cm_is_respelling(cm_text a, cm_text b) {
  for (size_t i = 0, j = 0;; i++, j++) {
    while (i < a.length && (a.data[i] == '_' || a.data[i] == '-')) i++;
    while (j < b.length && (b.data[j] == '_' || b.data[j] == '-')) j++;
    if (i == a.length || j == b.length) return i == a.length && j == b.length;
    if (cm_to_lower(a.data[i]) != cm_to_lower(b.data[j])) return false;
  }
}

cm_nearest cm_nearest_to(cm_text wanted) { return (cm_nearest){.wanted = wanted, .distance = SIZE_MAX}; }

bool cm_nearest_consider(cm_nearest *nearest, cm_text name) {
  const letters goal = letters_of(nearest->wanted);
  const letters other = letters_of(name);
  const size_t distance = edit_distance(&goal, &other);
  const size_t longer = goal.length > other.length ? goal.length : other.length;
  const bool close = distance * 5 <= longer * 2 || holds(&other, &goal) || holds(&goal, &other);
  if (!close || goal.length == 0 || distance >= nearest->distance) return false;
  nearest->name = name;
  nearest->distance = distance;
  return true;
}

bool cm_nearest_is_slip(const cm_nearest *nearest) {
  if (nearest->name.data == NULL) return false;
  const bool is_typo = nearest->distance == 1 && nearest->wanted.length >= MIN_TYPO_LETTERS;
  return is_typo || cm_is_respelling(after(after(nearest->wanted, "is"), "has"),
                                     after(after(nearest->name, "is"), "has"));
}

uint32_t cm_nearest_tool(const cm_catalog *catalog, cm_text wanted) {
  cm_nearest nearest = cm_nearest_to(bare_tool_name(wanted));
  uint32_t found = CM_NO_TOOL;
  for (uint32_t index = 0; index < cm_catalog_size(catalog); index++) {
    if (cm_nearest_consider(&nearest, bare_tool_name(cm_catalog_tool(catalog, index)->name))) found = index;
  }
  return found;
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
