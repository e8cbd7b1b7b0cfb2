#include "quote.h"

#include <cJSON.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A longer path shows this many steps from each end. */
#define PATH_END_STEPS ((size_t)8)
#define MAX_STEP_BYTES 64
/* Where JavaScript changes to exponents. */
#define MAX_PLAIN_EXPONENT 20
#define MIN_PLAIN_EXPONENT (-6)

typedef struct decimal {
  char digits[DBL_DECIMAL_DIG + 1];
  int count;
  int exponent; /* of the first digit */
} decimal;

/* The fewest digits that read back as `number`. The locale's decimal point is dropped, never read. */
static decimal shortest_decimal(double number) {
  for (int count = 1;; count++) {
    char text[48];
    decimal result = {.count = 0};
    (void)snprintf(text, sizeof text, "%.*e", count - 1, number);
    const char *at = text;
    for (; *at != 'e'; at++) {
      if (*at >= '0' && *at <= '9') result.digits[result.count++] = *at;
    }
    result.exponent = (int)strtol(at + 1, NULL, 10);
    (void)snprintf(text, sizeof text, "%se%d", result.digits, result.exponent - count + 1);
    if (count == DBL_DECIMAL_DIG || strtod(text, NULL) == number) return result;
  }
}

void cm_add_number(cm_buffer *buffer, double number) {
  if (number < 0) cm_buffer_add_string(buffer, "-");
  if (isinf(number)) {
    cm_buffer_add_string(buffer, "Infinity");
    return;
  }
  const decimal form = shortest_decimal(fabs(number));
  const bool is_plain = form.exponent >= MIN_PLAIN_EXPONENT && form.exponent <= MAX_PLAIN_EXPONENT;
  const int units = is_plain ? form.exponent : 0; /* the index of the last digit before the point */
  for (int at = units < 0 ? units : 0; at < form.count || at <= units; at++) {
    if (at == units + 1) cm_buffer_add_string(buffer, ".");
    cm_buffer_add(buffer, (cm_text){at >= 0 && at < form.count ? &form.digits[at] : "0", 1});
  }
  if (is_plain) return;
  cm_buffer_add_string(buffer, form.exponent < 0 ? "e-" : "e+");
  cm_buffer_add_integer(buffer, (uint64_t)abs(form.exponent));
}

typedef enum style { STYLE_STRING, STYLE_STEP, STYLE_REGEX } style;

static const char *short_escape(char byte, style how) {
  if (byte == '\n') return "\\n";
  if (byte == '\t') return "\\t";
  if (how == STYLE_STRING && byte == '"') return "\\\"";
  if (how == STYLE_STRING && byte == '\\') return "\\\\";
  if (how == STYLE_STEP && byte == '~') return "~0";
  if (how == STYLE_STEP && byte == '/') return "~1";
  return NULL;
}

/* Returns how many bytes of `at` the character takes. */
static size_t add_character(cm_buffer *buffer, const char *at, style how) {
  static const char hex[] = "0123456789abcdef";
  const unsigned char *bytes = (const unsigned char *)at;
  const size_t length = 1 + (size_t)(bytes[0] >= 0xC0) + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
  const bool is_surrogate = bytes[0] == 0xED && bytes[1] >= 0xA0;
  const char *escape = short_escape(*at, how);
  if (escape != NULL) {
    cm_buffer_add_string(buffer, escape);
  } else if (is_surrogate || bytes[0] < ' ' || bytes[0] == 0xC0) {
    const unsigned unit =
        is_surrogate ? 0xD000 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU) : bytes[0] & 0x3FU;
    const char code[] = {'\\',          'u', hex[unit >> 12], hex[unit >> 8 & 15], hex[unit >> 4 & 15],
                         hex[unit & 15]};
    cm_buffer_add(buffer, (cm_text){code, sizeof code});
  } else {
    cm_buffer_add(buffer, (cm_text){at, length});
  }
  return length;
}

static bool has_room(const cm_buffer *buffer, size_t end) { return !buffer->failed && buffer->length < end; }

static void add_styled(cm_buffer *buffer, const char *text, size_t limit, style how) {
  static const char *const fences[][2] = {
      [STYLE_STRING] = {"\"", "\""}, [STYLE_STEP] = {"/", ""}, [STYLE_REGEX] = {"/", "/"}};
  cm_buffer_add_string(buffer, fences[how][0]);
  const size_t end = buffer->length + limit;
  while (*text != '\0' && has_room(buffer, end)) text += add_character(buffer, text, how);
  if (*text != '\0') cm_buffer_add_string(buffer, CM_ELLIPSIS);
  cm_buffer_add_string(buffer, fences[how][1]);
}

void cm_add_quoted(cm_buffer *buffer, const char *text, size_t limit) {
  add_styled(buffer, text, limit, STYLE_STRING);
}

void cm_add_regex(cm_buffer *buffer, const char *source, size_t limit) {
  add_styled(buffer, source, limit, STYLE_REGEX);
}

void cm_add_step(cm_buffer *buffer, const char *key) { add_styled(buffer, key, MAX_STEP_BYTES, STYLE_STEP); }

static size_t room_until(const cm_buffer *buffer, size_t end) {
  return has_room(buffer, end) ? end - buffer->length : 0;
}

/* Each level writes a bracket, so the limit also bounds the recursion. */
void cm_add_preview(cm_buffer *buffer, const cm_json *value, size_t limit) {
  if (cJSON_IsString(value)) {
    cm_add_quoted(buffer, value->valuestring, limit);
  } else if (cJSON_IsNumber(value)) {
    cm_add_number(buffer, value->valuedouble);
  } else if (cJSON_IsBool(value)) {
    cm_buffer_add_string(buffer, cJSON_IsTrue(value) ? "true" : "false");
  } else if (cJSON_IsNull(value)) {
    cm_buffer_add_string(buffer, "null");
  } else {
    const size_t end = buffer->length + limit;
    const bool is_object = cJSON_IsObject(value);
    cm_buffer_add_string(buffer, is_object ? "{" : "[");
    const cm_json *child = value->child;
    for (; child != NULL && has_room(buffer, end); child = child->next) {
      if (child != value->child) cm_buffer_add_string(buffer, ",");
      if (is_object) {
        cm_add_quoted(buffer, child->string, room_until(buffer, end));
        cm_buffer_add_string(buffer, ":");
      }
      cm_add_preview(buffer, child, room_until(buffer, end));
    }
    if (child != NULL) cm_buffer_add_string(buffer, CM_ELLIPSIS);
    cm_buffer_add_string(buffer, is_object ? "}" : "]");
  }
}

void cm_add_got(cm_buffer *buffer, const cm_json *value) {
  cm_buffer_add_string(buffer, ", got ");
  cm_add_preview(buffer, value, CM_BRIEF_BYTES);
}

/* Fills `trail` with the nodes from `root` down to `target`. Returns how many steps that is. */
static size_t find_trail(const cm_json *root, const cm_json *target, const cm_json **trail) {
  size_t depth = 0;
  trail[0] = root;
  while (trail[depth] != target) {
    if (trail[depth]->child != NULL) {
      trail[depth + 1] = trail[depth]->child;
      depth++;
      continue;
    }
    while (depth > 0 && trail[depth]->next == NULL) depth--;
    if (depth == 0) break;
    trail[depth] = trail[depth]->next;
  }
  return depth;
}

void cm_add_path(cm_buffer *buffer, const cm_json *root, const cm_json *target) {
  const cm_json *trail[CM_JSON_MAX_DEPTH + 1];
  const size_t depth = find_trail(root, target, trail);
  for (size_t step = 1; step <= depth; step++) {
    if (step == PATH_END_STEPS + 1 && depth > 2 * PATH_END_STEPS) {
      cm_buffer_add_string(buffer, "/" CM_ELLIPSIS);
      step = depth - PATH_END_STEPS;
    } else if (trail[step]->string != NULL) {
      cm_add_step(buffer, trail[step]->string);
    } else {
      size_t index = 0;
      for (const cm_json *item = trail[step - 1]->child; item != trail[step]; item = item->next) index++;
      cm_buffer_add_string(buffer, "/");
      cm_buffer_add_integer(buffer, index);
    }
  }
}
