/* The keywords for numbers and strings. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "json/json_text.h"
#include "validation.h"

/* A call to the regex engine costs about as much as this many steps. */
#define MATCH_STEPS 16
/* Of a 256-bit integer. */
#define MAX_DIGITS 78

/* 19.99 is a multiple of 0.01 as written, though not in binary, so the quotient may be off by its rounding.
 */
static bool is_multiple(double number, double step) {
  if (fmod(number, step) == 0) return true;
  if (step == floor(step) && fabs(number) <= CM_MAX_EXACT_INTEGER) return false;
  const double quotient = fabs(number / step);
  return quotient > 0 && fabs(quotient - round(quotient)) <= 2 * DBL_EPSILON * quotient;
}

bool cm_check_number(cm_validation *v, const cm_schema *node, const cm_json *value) {
  const cm_number_rules *rules = node->number;
  const double number = value->valuedouble;
  if (number < rules->lower.limit || (rules->lower.exclusive && number == rules->lower.limit)) {
    return cm_fail(v, CM_FAULT_TOO_LOW, node, value, 0);
  }
  if (number > rules->upper.limit || (rules->upper.exclusive && number == rules->upper.limit)) {
    return cm_fail(v, CM_FAULT_TOO_HIGH, node, value, 0);
  }
  if (rules->multiple_of > 0 && !is_multiple(number, rules->multiple_of)) {
    return cm_fail(v, CM_FAULT_NO_MULTIPLE, node, value, 0);
  }
  return true;
}

bool cm_passes_as_integer(cm_validation *v, const cm_schema *node, const cm_json *string, unsigned frames) {
  const bool is_negative = string->valuestring[0] == '-';
  const char *digits = string->valuestring + is_negative;
  size_t length = 0;
  while (length <= MAX_DIGITS && digits[length] >= '0' && digits[length] <= '9') length++;
  if (length == 0 || length > MAX_DIGITS || digits[length] != '\0') return false;
  if (digits[0] == '0' && (length > 1 || is_negative)) return false;
  const double size = strtod(digits, NULL);
  if (node->digits == CM_DIGITS_LONG && size < CM_MAX_EXACT_INTEGER) return false;
  /* Verdicts are remembered by address, so it must outlive this call. */
  cm_json *number = cm_keep(v, 1, sizeof *number);
  if (number == NULL) return false;
  *number = (cm_json){.type = cJSON_Number, .valuedouble = is_negative ? -size : size};
  return cm_check_quietly(v, node, number, 0, frames + 2);
}

bool cm_matches(cm_validation *v, const cm_pattern *pattern, const char *text) {
  if (!cm_spend(v, MATCH_STEPS)) return false;
  const cm_arena mark = *v->scratch;
  const cm_text subject = cm_json_plain_text(text, v->scratch);
  if (subject.data == NULL) return cm_halt(v, CM_NOMEM, NULL);
  const cm_match match = v->engine->match(v->engine->context, pattern->text, subject);
  cm_arena_rewind(v->scratch, &mark);
  if (match == CM_MATCH_STOPPED) return cm_halt(v, CM_STOPPED, NULL);
  if (match == CM_MATCH_BAD_PATTERN)
    return cm_halt(v, CM_INVALID, "this engine cannot compile a pattern in the schema");
  return cm_spend_bytes(v, subject.length) && match == CM_MATCH_YES;
}

static size_t count_characters(const char *text, size_t bytes) {
  size_t count = 0;
  for (size_t at = 0; at < bytes; at++) count += ((unsigned char)text[at] & 0xC0) != 0x80;
  return count;
}

bool cm_check_string(cm_validation *v, const cm_schema *node, const cm_json *value) {
  const cm_string_rules *rules = node->string;
  const size_t bytes = strlen(value->valuestring);
  cm_spend_bytes(v, bytes);
  /* A character takes one to four bytes, which mostly settles it. */
  if (bytes > rules->length.max || (bytes + 3) / 4 < rules->length.min) {
    const size_t length = count_characters(value->valuestring, bytes);
    if (!cm_in_range(rules->length, length)) return cm_fail(v, CM_FAULT_LENGTH, node, value, length);
  }
  if (rules->pattern.source != NULL && !cm_matches(v, &rules->pattern, value->valuestring)) {
    return cm_fail(v, CM_FAULT_PATTERN, node, value, 0);
  }
  return true;
}
