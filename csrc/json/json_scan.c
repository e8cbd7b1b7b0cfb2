/* The pre-pass: one loop over the text, with no recursion. It keeps only the keys of the open objects. */
#include <string.h>

#include "json.h"
#include "json_text.h"

/* Older cJSON reads no more of a number. JavaScript writes at most 25 characters. */
#define MAX_NUMBER_BYTES 63
/* Keys are counted in 32 bits. */
#define MAX_TEXT_BYTES ((size_t)INT32_MAX)
#define LOCAL_KEYS 64
#define IN_ARRAY UINT32_MAX

typedef struct scanner {
  const char *at;
  const char *end;
  const char *fault; /* why the text is not JSON */
  cm_status status;
  bool has_misread;
  cm_arena *arena;
  cm_text *keys;
  size_t key_count;
  size_t key_capacity;
  size_t depth;
  size_t max_depth;
  uint32_t *first_keys; /* for each open container: where its keys start, or IN_ARRAY */
} scanner;

static bool give_up(scanner *scan, cm_status status) {
  scan->status = status;
  return false;
}

static bool refuse(scanner *scan, const char *at, const char *fault) {
  scan->at = at;
  scan->fault = at < scan->end ? fault : "the text ends too early";
  return give_up(scan, CM_INVALID);
}

/* The next byte that is not white space, or NUL at the end. */
static inline char peek(scanner *scan) {
  for (; scan->at < scan->end; scan->at++) {
    const char byte = *scan->at;
    if (byte > ' ' || (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')) return byte;
  }
  return '\0';
}

/* Skips printable ASCII other than quote and backslash, eight bytes at a time while it can. */
static inline const char *skip_plain(const char *at, const char *end) {
  const uint64_t ones = 0x0101010101010101U;
  for (uint64_t word = 0; (size_t)(end - at) >= sizeof word; at += sizeof word) {
    memcpy(&word, at, sizeof word);
    const uint64_t quotes = (word ^ ones * '"') - ones;
    const uint64_t backslashes = (word ^ ones * '\\') - ones;
    if ((word | (word - ones * ' ') | quotes | backslashes) & ones * 0x80) break;
  }
  while (at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\') at++;
  return at;
}

/* The length of the multi-byte character at `at`. 0 if it is cut short, overlong, a surrogate or too high. */
static size_t character_length(const char *at, const char *end) {
  const unsigned char *bytes = (const unsigned char *)at;
  const unsigned lead = bytes[0];
  const size_t length = 2 + (size_t)(lead >= 0xE0) + (lead >= 0xF0);
  if (lead < 0xC2 || lead > 0xF4 || (size_t)(end - at) < length) return 0;
  for (size_t index = 1; index < length; index++) {
    if ((bytes[index] & 0xC0) != 0x80) return 0;
  }
  if ((lead == 0xE0 && bytes[1] < 0xA0) || (lead == 0xED && bytes[1] > 0x9F)) return 0;
  if ((lead == 0xF0 && bytes[1] < 0x90) || (lead == 0xF4 && bytes[1] > 0x8F)) return 0;
  return length;
}

static inline bool scan_string(scanner *scan, bool *has_escape) {
  const char *end = scan->end;
  const char *at = skip_plain(scan->at + 1, end);
  while (at == end || *at != '"') {
    size_t length = 0;
    if (at == end || (unsigned char)*at < ' ')
      return refuse(scan, at, "a string has a raw control character");
    if (*at == '\\') {
      uint32_t code_point = 0;
      length = cm_json_read_escape(at, end, &code_point);
      if (length == 0) return refuse(scan, at, "a string has a malformed escape");
      if (length > 2 && cm_json_is_misread(code_point)) scan->has_misread = true;
      *has_escape = true;
    } else {
      length = character_length(at, end);
      if (length == 0) return refuse(scan, at, "a string is not valid UTF-8");
    }
    at += length;
    if (at < end && (unsigned char)*at < 0x80) at = skip_plain(at, end);
  }
  scan->at = at + 1;
  return true;
}

/* Skips one digit or more. */
static inline bool skip_digits(const char **at, const char *end) {
  const char *start = *at;
  while (*at < end && **at >= '0' && **at <= '9') ++*at;
  return *at > start;
}

static bool scan_number(scanner *scan) {
  const char *end = scan->end;
  const char *at = scan->at;
  if (at < end && *at == '-') at++;
  const char *digits = at;
  if (!skip_digits(&at, end)) return refuse(scan, at, "expected a value");
  if (*digits == '0' && at - digits > 1) return refuse(scan, digits, "a number has a leading zero");
  if (at < end && *at == '.') {
    at++;
    if (!skip_digits(&at, end)) return refuse(scan, at, "expected a digit");
  }
  if (at < end && (*at == 'e' || *at == 'E')) {
    at++;
    if (at < end && (*at == '+' || *at == '-')) at++;
    if (!skip_digits(&at, end)) return refuse(scan, at, "expected a digit");
  }
  if (at - scan->at > MAX_NUMBER_BYTES) return refuse(scan, scan->at, "a number has over 63 characters");
  scan->at = at;
  return true;
}

static inline bool scan_word(scanner *scan, const char *word) {
  const size_t length = strlen(word);
  if ((size_t)(scan->end - scan->at) < length || memcmp(scan->at, word, length) != 0) {
    return refuse(scan, scan->at, "expected a value");
  }
  scan->at += length;
  return true;
}

static bool scan_scalar(scanner *scan, char first) {
  bool has_escape = false;
  if (first == '"') return scan_string(scan, &has_escape);
  if (first == 't') return scan_word(scan, "true");
  if (first == 'f') return scan_word(scan, "false");
  if (first == 'n') return scan_word(scan, "null");
  return scan_number(scan);
}

/* A key and its colon. */
static bool scan_key(scanner *scan) {
  if (peek(scan) != '"') return refuse(scan, scan->at, "expected a quoted key");
  const char *start = scan->at + 1;
  bool has_escape = false;
  if (!scan_string(scan, &has_escape)) return false;
  cm_text key = {start, (size_t)(scan->at - start) - 1};
  if (has_escape) {
    char *decoded = cm_arena_take(scan->arena, key.length);
    if (decoded == NULL) return give_up(scan, CM_NOMEM);
    key = cm_json_unescape(key, false, decoded);
  }
  if (scan->key_count == scan->key_capacity) {
    scan->keys = cm_arena_grow(scan->arena, scan->keys, scan->key_count, &scan->key_capacity, sizeof key);
    if (scan->keys == NULL) return give_up(scan, CM_NOMEM);
  }
  scan->keys[scan->key_count++] = key;
  if (peek(scan) != ':') return refuse(scan, scan->at, "expected a colon");
  scan->at++;
  return true;
}

static bool forget_keys(scanner *scan, size_t first) {
  cm_text duplicate = {NULL, 0};
  const cm_status status =
      cm_json_find_duplicate(scan->keys + first, scan->key_count - first, scan->arena, &duplicate);
  if (status != CM_OK) return give_up(scan, status);
  scan->key_count = first;
  return duplicate.data == NULL || refuse(scan, scan->at, "an object has a duplicate key");
}

/* Opens containers until it has read a scalar or an empty container. */
static bool descend(scanner *scan) {
  for (;;) {
    const char first = peek(scan);
    if (first != '[' && first != '{') return scan_scalar(scan, first);
    if (scan->depth == scan->max_depth) return give_up(scan, CM_TOO_DEEP);
    scan->at++;
    if (peek(scan) == (first == '[' ? ']' : '}')) {
      scan->at++;
      return true;
    }
    scan->first_keys[scan->depth++] = first == '[' ? IN_ARRAY : (uint32_t)scan->key_count;
    if (first == '{' && !scan_key(scan)) return false;
  }
}

/* After a value: closes containers until another value is due or none is open. */
static bool ascend(scanner *scan) {
  for (; scan->depth > 0; scan->depth--, scan->at++) {
    const uint32_t first_key = scan->first_keys[scan->depth - 1];
    const char next = peek(scan);
    if (next == ',') {
      scan->at++;
      return first_key == IN_ARRAY || scan_key(scan);
    }
    if (next != (first_key == IN_ARRAY ? ']' : '}')) {
      return refuse(scan, scan->at, "expected a comma or a closing bracket");
    }
    if (first_key != IN_ARRAY && !forget_keys(scan, first_key)) return false;
  }
  peek(scan);
  return scan->at == scan->end || refuse(scan, scan->at, "there is text after the value");
}

cm_status cm_json_scan(cm_text text, size_t max_depth, cm_arena *arena, bool *has_misread,
                       cm_buffer *problem) {
  if (text.length > MAX_TEXT_BYTES) return CM_NOMEM;
  if (text.length == 0) text.data = "";
  cm_text keys[LOCAL_KEYS];
  uint32_t first_keys[CM_JSON_MAX_DEPTH];
  scanner scan = {.at = text.data,
                  .end = text.data + text.length,
                  .arena = arena,
                  .keys = keys,
                  .key_capacity = LOCAL_KEYS,
                  .max_depth = max_depth < CM_JSON_MAX_DEPTH ? max_depth : CM_JSON_MAX_DEPTH,
                  .first_keys = first_keys};
  const cm_arena mark = *arena;
  while (descend(&scan) && ascend(&scan) && scan.depth > 0) {
  }
  cm_arena_rewind(arena, &mark);

  *has_misread = scan.has_misread;
  if (scan.status == CM_INVALID) {
    cm_buffer_add_string(problem, scan.fault);
    cm_buffer_add_string(problem, " at byte ");
    cm_buffer_add_integer(problem, (uint64_t)(scan.at - text.data));
  }
  return scan.status;
}
