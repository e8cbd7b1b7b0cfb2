#include "tokens.h"

#include <string.h>

#include "base/ascii.h"
#include "json/json_text.h"

#define UUID_BYTES 36

typedef struct cursor {
  const char *at;
  const char *end;
} cursor;

static bool is_at_digit(cursor from) { return from.at < from.end && cm_is_digit(*from.at); }

/* Takes one of `marks` or none, then exactly `count` digits that make at most `most`. */
static bool take_part(cursor *from, const char *marks, int count, int64_t most, int64_t *value) {
  cursor rest = *from;
  if (rest.at < rest.end && *rest.at != '\0' && strchr(marks, *rest.at) != NULL) rest.at++;
  int64_t number = 0;
  for (; count > 0 && is_at_digit(rest); count--) number = number * 10 + (*rest.at++ - '0');
  if (count > 0 || number > most) return false;
  *value = number;
  *from = rest;
  return true;
}

static int64_t days_since_1970(int64_t year, int64_t month, int64_t day) {
  static const int DAYS_BEFORE_MONTH[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const int64_t last_february = year - (month <= 2);
  const int64_t leap_days = last_february / 4 - last_february / 100 + last_february / 400;
  const int64_t leap_days_before_1970 = 477;
  return (year - 1970) * 365 + leap_days - leap_days_before_1970 + DAYS_BEFORE_MONTH[month - 1] + day - 1;
}

/* Keeps the reading if no digit follows it, since it is otherwise only the start of a number. */
static void offer(cm_token *token, cursor rest, cm_token_kind kind, int64_t time_ms, int64_t unit_ms) {
  if (is_at_digit(rest)) return;
  *token = (cm_token){{token->text.data, (size_t)(rest.at - token->text.data)}, kind, time_ms, unit_ms};
}

/* ISO 8601, also cut short, and with its punctuation dropped or replaced as in a file's name. */
static void read_date(cursor rest, cm_token *token) {
  int64_t year = 0, month = 0, day = 0, hours = 0, minutes = 0, seconds = 0, milliseconds = 0;
  if (!take_part(&rest, "", 4, 2199, &year) || year < 1970 || !take_part(&rest, "-/_", 2, 12, &month) ||
      !take_part(&rest, "-/_", 2, 31, &day) || month == 0 || day == 0) {
    return;
  }
  int64_t time_ms = days_since_1970(year, month, day) * CM_MS_PER_DAY;
  offer(token, rest, CM_TOKEN_DATE, time_ms, CM_MS_PER_DAY);
  if (!take_part(&rest, "T _-", 2, 23, &hours) || !take_part(&rest, ":-_", 2, 59, &minutes)) return;
  time_ms += hours * CM_MS_PER_HOUR + minutes * CM_MS_PER_MINUTE;
  offer(token, rest, CM_TOKEN_DATE, time_ms, CM_MS_PER_MINUTE);
  if (!take_part(&rest, ":-_", 2, 59, &seconds)) return;
  time_ms += seconds * CM_MS_PER_SECOND;
  offer(token, rest, CM_TOKEN_DATE, time_ms, CM_MS_PER_SECOND);
  if (take_part(&rest, ".-_", 3, 999, &milliseconds))
    offer(token, rest, CM_TOKEN_DATE, time_ms + milliseconds, 1);
}

static void read_epoch(cursor rest, cm_token *token) {
  int64_t seconds = 0, milliseconds = 0;
  if (*rest.at == '0' || !take_part(&rest, "", 10, INT64_C(4000000000), &seconds)) return;
  const int64_t time_ms = seconds * CM_MS_PER_SECOND;
  offer(token, rest, CM_TOKEN_EPOCH, time_ms, CM_MS_PER_SECOND);
  /* Seconds with a fraction, whose last zeros are not written, or milliseconds. */
  for (int count = 3, scale = 1; count > 0; count--, scale *= 10) {
    if (!take_part(&rest, ".", count, 999, &milliseconds)) continue;
    if (count == 3 || rest.at[-count - 1] == '.')
      offer(token, rest, CM_TOKEN_EPOCH, time_ms + milliseconds * scale, 1);
    return;
  }
}

static void read_time_of_day(cursor rest, cm_token *token) {
  int64_t hours = 0, minutes = 0, seconds = 0;
  if (!take_part(&rest, "", 2, 23, &hours) && !take_part(&rest, "", 1, 9, &hours)) return;
  if (rest.end - rest.at < 6 || rest.at[0] != ':' || rest.at[3] != ':') return;
  if (!take_part(&rest, ":", 2, 59, &minutes) || !take_part(&rest, ":", 2, 59, &seconds)) return;
  offer(token, rest, CM_TOKEN_TIME_OF_DAY,
        hours * CM_MS_PER_HOUR + minutes * CM_MS_PER_MINUTE + seconds * CM_MS_PER_SECOND, CM_MS_PER_SECOND);
}

static bool read_time(cursor from, cm_token *token) {
  *token = (cm_token){.text = {from.at, 0}};
  read_epoch(from, token);
  if (token->unit_ms == 0) read_date(from, token);
  if (token->unit_ms == 0) read_time_of_day(from, token);
  return token->unit_ms != 0;
}

static bool is_at_uuid(cursor from) {
  if (from.end - from.at < UUID_BYTES || from.at[8] != '-') return false;
  for (int at = 0; at < UUID_BYTES; at++) {
    const bool is_dash = at == 8 || at == 13 || at == 18 || at == 23;
    if (is_dash ? from.at[at] != '-' : cm_hex_digit(from.at[at]) < 0) return false;
  }
  return true;
}

/* Letters end where a UUID or a time begins, as in `INV${Date.now()}`. */
static size_t word_length(cursor from) {
  const char *start = from.at;
  bool has_digit = false;
  for (cm_token time; from.at < from.end && cm_is_alphanumeric(*from.at); from.at++) {
    const bool is_first_digit = !has_digit && cm_is_digit(*from.at);
    const bool ends_here =
        is_at_uuid(from) || (is_first_digit && read_time(from, &time) && time.kind != CM_TOKEN_TIME_OF_DAY);
    if (ends_here && from.at > start) break;
    has_digit |= is_first_digit;
  }
  return (size_t)(from.at - start);
}

bool cm_take_token(cm_text *text, bool has_escapes, cm_token *token) {
  cursor rest = {text->data, text->data + text->length};
  while (rest.at < rest.end && !cm_is_alphanumeric(*rest.at)) {
    uint32_t code_point = 0;
    const size_t escape =
        has_escapes && *rest.at == '\\' ? cm_json_read_escape(rest.at, rest.end, &code_point) : 0;
    rest.at += escape > 0 ? escape : 1;
  }
  if (rest.at == rest.end) return false;
  if (is_at_uuid(rest)) {
    *token = (cm_token){.text = {rest.at, UUID_BYTES}, .kind = CM_TOKEN_UUID};
  } else if (!cm_is_digit(*rest.at) || !read_time(rest, token)) {
    *token = (cm_token){.text = {rest.at, word_length(rest)}, .kind = CM_TOKEN_WORD};
  }
  rest.at += token->text.length;
  *text = (cm_text){rest.at, (size_t)(rest.end - rest.at)};
  return true;
}

/* `part` is there, and is not cut out of a longer word. */
static bool stands_at(cm_text text, size_t at, cm_text part) {
  const char *start = text.data + at, *end = start + part.length;
  return memcmp(start, part.data, part.length) == 0 &&
         !(at > 0 && cm_is_alphanumeric(start[-1]) && cm_is_alphanumeric(*start)) &&
         !(at + part.length < text.length && cm_is_alphanumeric(end[-1]) && cm_is_alphanumeric(*end));
}

bool cm_text_extends(cm_text text, cm_text part) {
  return part.length > 0 && text.length > part.length &&
         (stands_at(text, 0, part) || stands_at(text, text.length - part.length, part));
}

bool cm_text_embeds(cm_text text, cm_text part) {
  for (size_t at = 0; part.length > 0 && at + part.length <= text.length; at++) {
    if (stands_at(text, at, part)) return true;
  }
  return false;
}

bool cm_have_same_digits(cm_text a, cm_text b) {
  for (size_t in_a = 0, in_b = 0, count = 0;; in_a++, in_b++, count++) {
    while (in_a < a.length && !cm_is_digit(a.data[in_a])) in_a++;
    while (in_b < b.length && !cm_is_digit(b.data[in_b])) in_b++;
    if (in_a == a.length || in_b == b.length) return count > 0 && in_a == a.length && in_b == b.length;
    if (a.data[in_a] != b.data[in_b]) return false;
  }
}

bool cm_is_digits(cm_text text) {
  for (size_t at = 0; at < text.length; at++) {
    if (!cm_is_digit(text.data[at])) return false;
  }
  return text.length > 0;
}
