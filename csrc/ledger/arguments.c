/* Reads a write's arguments into fields. */
#include <cJSON.h>
#include <string.h>

#include "base/ascii.h"
#include "base/hash.h"
#include "fields.h"
#include "rows.h"

/* A name such as "Ann van Lee" has no more. */
#define MAX_SPACES_IN_NAME 2
#define MIN_PHONE_DIGITS 7
#define MAX_OPENED_TEXT_BYTES 4096
#define MAX_OPENED_JSON_DEPTH 8
/* `line1` and `utf8` are no ids. */
#define MIN_DIGITS_IN_KEY 3

/* For values that have no member of their own. */
enum { PATH_OF_BARE_PARAMETER, PATH_OF_ID_IN_URL, PATH_OF_ROW, PATH_OF_KEY };

typedef struct maker {
  cm_fields fields;
  size_t capacity;
  const cm_key *key;
  const cm_finder *finder;
  cm_pool *pool;
} maker;

static cm_form form_of(cm_text text) {
  if (memchr(text.data, '@', text.length) != NULL) return CM_FORM_ADDRESS;
  return cm_is_digits(text) ? CM_FORM_DIGITS : CM_FORM_OTHER;
}

/* Whether chance or the clock decides on it, so that it says nothing of the business. An id that refers to
 * what another tool made does. */
static bool is_arbitrary(const maker *work, const cm_token *token, const cm_generated *generated) {
  const bool is_reference = cm_generated_is_reference(generated, work->key->tool);
  return generated->certainty >= CM_LIKELY_GENERATED && !(is_reference && token->unit_ms == 0);
}

/* Times that lie hours apart in the future are different appointments. */
static uint64_t hours_ahead(const maker *work, const cm_token *token) {
  if (token->unit_ms == 0 || token->unit_ms > CM_MS_PER_SECOND || token->kind == CM_TOKEN_TIME_OF_DAY)
    return 0;
  /* The odd share keeps the usual offsets, which are round, away from the edges. */
  return (uint64_t)((token->time_ms - (int64_t)work->key->until_ms + CM_MS_PER_HOUR * 3 / 7) /
                    CM_MS_PER_HOUR);
}

/* Sets the value. Returns whether anything is left of it that was not generated. */
static bool hash_value(const maker *work, cm_text text, cm_field *field) {
  const char *hashed = text.data;
  bool has_content = false, has_arbitrary = false;
  cm_text rest = text;
  for (cm_token token; work->finder->generated.count > 0 && cm_take_token(&rest, false, &token);) {
    cm_generated *generated = cm_finder_get(work->finder, token.text);
    if (generated == NULL) {
      has_content |= token.text.length > 1 || cm_is_digit(token.text.data[0]); /* not the `Z` of a time */
      continue;
    }
    const bool arbitrary = is_arbitrary(work, &token, generated);
    const uint64_t part = arbitrary ? hours_ahead(work, &token)
                                    : cm_hash_folded(cm_generated_resolve(generated, work->key->tool)->text);
    has_arbitrary |= arbitrary;
    has_content |= part != 0;
    field->value =
        cm_hash_pair(field->value, cm_hash_folded((cm_text){hashed, (size_t)(token.text.data - hashed)}));
    field->value = cm_hash_pair(field->value, part);
    hashed = rest.data;
  }
  field->value = cm_hash_pair(field->value,
                              cm_hash_folded((cm_text){hashed, (size_t)(text.data + text.length - hashed)}));
  field->form = has_arbitrary ? CM_FORM_OTHER : form_of(text);
  return has_content || !has_arbitrary;
}

static cm_role role_of_leaf(const cm_json *leaf, cm_text text, cm_role by_name) {
  if (by_name == CM_ROLE_NOISE) return by_name;
  if (cJSON_IsBool(leaf)) return CM_ROLE_QUANTITY;
  if (cJSON_IsNumber(leaf)) {
    const bool is_measure = by_name == CM_ROLE_PROSE || form_of(text) != CM_FORM_DIGITS;
    return is_measure && by_name != CM_ROLE_CATEGORY ? CM_ROLE_QUANTITY : by_name;
  }
  size_t spaces = 0;
  for (size_t at = 0; at < text.length; at++) spaces += text.data[at] == ' ';
  const bool is_sentence =
      spaces > (by_name == CM_ROLE_PARTY || by_name == CM_ROLE_ITEM ? MAX_SPACES_IN_NAME : 0);
  return is_sentence && by_name != CM_ROLE_CATEGORY ? CM_ROLE_PROSE : by_name;
}

static cm_text without_suffix(cm_text text, const char *suffix) {
  const size_t length = strlen(suffix);
  const bool has_it = text.length > length && memcmp(text.data + text.length - length, suffix, length) == 0;
  return has_it ? cm_text_prefix(text, text.length - length) : text;
}

/* Takes what lies before `separator`, and the separator, off the front of `text`. */
static cm_text take_until(cm_text *text, char separator) {
  const char *found = memchr(text->data, separator, text->length);
  const cm_text taken = {text->data, found != NULL ? (size_t)(found - text->data) : text->length};
  const size_t used = taken.length + (found != NULL);
  *text = (cm_text){text->data + used, text->length - used};
  return taken;
}

/* Any other text is given back. */
static cm_text digits_of_phone(cm_text text, char room[CM_NUMBER_BYTES]) {
  size_t count = 0;
  for (size_t at = 0; at < text.length; at++) {
    if (cm_is_one_of(text.data[at], "+-(). ")) continue;
    if (!cm_is_digit(text.data[at]) || count == CM_NUMBER_BYTES) return text;
    room[count++] = text.data[at];
  }
  return count >= MIN_PHONE_DIGITS ? (cm_text){room, count} : text;
}

/* A mend often only spells a value another way: `Ann <ann@x.io>`, `#7`, `+1 555 0100`, `…T09:00:00.000Z`. */
static cm_text plain_spelling(const maker *work, cm_text text, cm_role by_name, char room[CM_NUMBER_BYTES]) {
  if (text.length < 2 || by_name == CM_ROLE_PROSE) return text;
  cm_text rest = text;
  if (text.data[text.length - 1] == '>') {
    take_until(&rest, '<');
    const cm_text address = take_until(&rest, '>');
    return rest.length == 0 && form_of(address) == CM_FORM_ADDRESS ? address : text;
  }
  if (text.data[0] == '#') return (cm_text){text.data + 1, text.length - 1};
  cm_token first;
  /* What was generated is known by its spelling. */
  if (!cm_take_token(&rest, false, &first) || cm_finder_get(work->finder, first.text) != NULL) return text;
  if (first.kind != CM_TOKEN_DATE)
    return by_name == CM_ROLE_PARTY || text.data[0] == '+' ? digits_of_phone(text, room) : text;
  const cm_text time = without_suffix(without_suffix(text, "Z"), ".000");
  return time.length == strlen("2030-01-01T12:00:00") ? without_suffix(time, ":00") : time;
}

static void add_field(maker *work, cm_field field) {
  cm_field *all =
      cm_arena_grow(&work->pool->arena, work->fields.of, work->fields.count, &work->capacity, sizeof field);
  work->pool->failed |= all == NULL;
  if (all == NULL) return;
  all[work->fields.count++] = field;
  work->fields.of = all;
}

/* A sentence that says "order 7" has that argument as much as a write that says `order: 7`. Its other numbers
 * are only kept to be found, in case it has been reworded. */
static void add_item_in_prose(maker *work, cm_text text, uint64_t path) {
  cm_text rest = cm_text_prefix(text, CM_MAX_SEARCHED_PROSE_BYTES);
  for (cm_token token, before = {.text = {"", 0}}; cm_take_token(&rest, false, &token); before = token) {
    cm_field field = {.number = cm_last_number(token.text), .is_in_prose = true};
    if (field.number == 0 || token.unit_ms != 0) continue;
    field.role = cm_word_numbers_items(before.text) ? CM_ROLE_ITEM : CM_ROLE_NOISE;
    field.path = cm_hash_pair(path, cm_hash_folded(before.text));
    if (hash_value(work, token.text, &field)) add_field(work, field);
  }
}

/* They are only kept to be found, since a mend may change a row and still mean the same one. */
static void add_rows(maker *work, cm_text statement, uint64_t path) {
  cm_rows rows = cm_rows_of(statement);
  const uint64_t deed = cm_hash_folded(rows.deed);
  for (cm_text row; (row = cm_rows_next(&rows)).length > 0;) {
    cm_field field = {.path = cm_hash_pair(path, deed),
                      .value = deed,
                      .text = row,
                      .is_in_prose = true,
                      .is_in_list = true,
                      .is_row = true};
    if (hash_value(work, row, &field)) add_field(work, field);
  }
}

/* What may be left is the `Z`. */
static bool is_time(cm_text text) {
  const size_t length = text.length;
  cm_token token;
  return cm_take_token(&text, false, &token) && token.unit_ms != 0 && token.text.length + 1 >= length;
}

/* Sets the role and the value. False if it is empty, or was generated. */
static bool read_text(const maker *work, cm_text text, cm_role by_name, cm_field *field) {
  char room[CM_NUMBER_BYTES];
  const cm_text plain = cJSON_IsString(field->leaf) ? plain_spelling(work, text, by_name, room) : text;
  field->role = role_of_leaf(field->leaf, plain, by_name);
  return plain.length > 0 && hash_value(work, plain, field);
}

static void add_text(maker *work, const cm_json *leaf, cm_text text, uint64_t path, cm_role by_name) {
  cm_field field = {.path = path, .leaf = leaf};
  if (!read_text(work, text, by_name, &field)) return;
  if (cJSON_IsBool(leaf)) field.form = CM_FORM_FLAG;
  if (cJSON_IsString(leaf)) field.text = text;
  field.number = cm_last_number(text);
  field.is_negative = text.data[0] == '-';
  field.is_time = field.role == CM_ROLE_OTHER && is_time(text);
  field.is_title = field.role == CM_ROLE_PROSE && by_name != CM_ROLE_PROSE;
  add_field(work, field);
  if (field.role != CM_ROLE_PROSE) return;
  add_item_in_prose(work, text, path);
  add_rows(work, text, path);
}

static bool is_url(cm_text text) {
  return text.length > 0 && text.length <= MAX_OPENED_TEXT_BYTES &&
         (text.data[0] == '/' || cm_text_starts_with(text, cm_text_of("http"))) &&
         memchr(text.data, ' ', text.length) == NULL;
}

/* As in `7,8` or `ann@x.io, bob@x.io`. */
static bool is_joined_list(cm_text text) {
  if (memchr(text.data, ',', text.length) == NULL || is_url(text)) return false;
  while (text.length > 0) {
    const cm_text part = cm_text_trim(take_until(&text, ','));
    if (memchr(part.data, ' ', part.length) != NULL ||
        (cm_last_number(part) == 0 && form_of(part) != CM_FORM_ADDRESS))
      return false;
  }
  return true;
}

static void add_joined_list(maker *work, const cm_json *leaf, cm_text text, uint64_t path, cm_role by_name) {
  const size_t first = work->fields.count;
  while (text.length > 0) add_text(work, leaf, cm_text_trim(take_until(&text, ',')), path, by_name);
  for (size_t at = first; at < work->fields.count; at++) work->fields.of[at].is_in_list = true;
}

static void add_id_in_url(maker *work, cm_text url, uint64_t path) {
  cm_text id = cm_text_of("");
  for (url = take_until(&url, '?'); url.length > 0;) {
    const cm_text segment = take_until(&url, '/');
    if (cm_last_number(segment) != 0) id = segment;
  }
  cm_field field = {.path = cm_hash_pair(path, PATH_OF_ID_IN_URL), .is_in_prose = true, .is_in_url = true};
  if (id.length > 0 && hash_value(work, id, &field)) add_field(work, field);
}

/* The parameters of a URL are arguments too. */
static void add_leaf(maker *work, const cm_json *leaf, uint64_t path, cm_role by_name) {
  char digits[CM_NUMBER_BYTES];
  cm_text text = cm_text_trim(cm_leaf_text(leaf, digits));
  if (by_name >= CM_ROLE_PARTY && is_joined_list(text)) {
    add_joined_list(work, leaf, text, path, by_name);
    return;
  }
  const bool has_parameters = is_url(text);
  if (has_parameters) add_id_in_url(work, text, path);
  add_text(work, leaf, has_parameters ? take_until(&text, '?') : text, path, by_name);
  while (has_parameters && text.length > 0) {
    cm_text value = take_until(&text, '&');
    const cm_text name = take_until(&value, '=');
    if (value.length == 0)
      add_text(work, leaf, name, cm_hash_pair(path, PATH_OF_BARE_PARAMETER), by_name);
    else
      add_text(work, leaf, value, cm_hash_pair(path, cm_hash_text(name)), cm_role_of_name(name, by_name));
  }
}

/* The object that a string holds as JSON, else `value` itself. */
static const cm_json *opened(maker *work, const cm_json *value) {
  if (!cJSON_IsString(value) || value->valuestring[0] != '{') return value;
  const cm_text text = cm_text_of(value->valuestring);
  if (text.length > MAX_OPENED_TEXT_BYTES) return value;
  cm_buffer problem = {.allocator = work->pool->arena.allocator};
  const cm_json *object = NULL;
  const cm_status status = cm_json_parse(text, MAX_OPENED_JSON_DEPTH, &work->pool->arena, &object, &problem);
  cm_buffer_clear(&problem);
  work->pool->failed |= status == CM_NOMEM;
  return status == CM_OK ? object : value;
}

/* An element of a list that has no name in it, as a sheet's row has none, goes by all that it holds. Its
 * fields begin at `first`. */
static void add_nameless_row(maker *work, size_t first, uint64_t path) {
  if (first == work->fields.count) return;
  const cm_field *cells = work->fields.of;
  cm_field row = {.path = cm_hash_pair(path, PATH_OF_ROW),
                  .text = cells[first].text,
                  .leaf = cells[first].leaf,
                  .is_in_prose = true,
                  .is_row = true};
  for (size_t at = first; at < work->fields.count; at++) {
    if (cells[at].is_row || (cm_field_is_name(&cells[at]) && !cells[at].is_in_prose)) return;
    if (cells[at].role != CM_ROLE_NOISE) row.value = cm_hash_pair(row.value, cells[at].value);
  }
  if (row.value != 0) add_field(work, row);
}

/* As in `{ [order.id]: cents }`. */
static void add_id_in_key(maker *work, cm_text key, uint64_t path) {
  size_t digits = 0;
  for (size_t at = 0; at < key.length; at++) digits += cm_is_digit(key.data[at]);
  if (digits < MIN_DIGITS_IN_KEY && form_of(key) != CM_FORM_ADDRESS) return;
  cm_field field = {
      .path = cm_hash_pair(path, PATH_OF_KEY), .text = key, .role = CM_ROLE_OTHER, .is_in_list = true};
  if (hash_value(work, key, &field)) add_field(work, field);
}

/* The parser has bounded the depth. NOLINTNEXTLINE(misc-no-recursion) */
static void add_value(maker *work, const cm_json *given, uint64_t path, cm_role role) {
  const cm_json *value = opened(work, given);
  if (!cJSON_IsObject(value) && !cJSON_IsArray(value)) add_leaf(work, value, path, role);
  const bool is_list =
      cJSON_IsArray(value) && (value->string == NULL || !cm_name_is_of_tuple(cm_text_of(value->string)));
  for (const cm_json *child = value->child; child != NULL; child = child->next) {
    const cm_text name = cm_text_of(child->string != NULL ? child->string : "");
    const size_t first = work->fields.count;
    add_value(work, child, cm_path_of(path, child),
              child->string != NULL ? cm_role_of_name(name, role) : role);
    if (is_list && child->child != NULL) add_nameless_row(work, first, path);
    add_id_in_key(work, name, path);
    const bool is_per_try = cm_habits_vary_by_try(&work->finder->habits, name);
    const bool is_state = is_per_try && cm_name_is_of_state(name);
    for (size_t at = first; at < work->fields.count && (is_per_try || is_list); at++) {
      work->fields.of[at].is_state_per_try |= is_state;
      work->fields.of[at].is_per_try |= is_per_try;
      work->fields.of[at].is_in_list |= is_list;
    }
  }
}

cm_fields cm_fields_make(const cm_key *key, const cm_finder *finder, const cm_json *arguments,
                         cm_pool *pool) {
  maker work = {.key = key, .finder = finder, .pool = pool};
  add_value(&work, arguments, 0, CM_ROLE_OTHER);
  return cm_fields_sort(work.fields.of, work.fields.count);
}

bool cm_field_of_leaf(const cm_finder *finder, const cm_json *leaf, cm_role by_name, cm_field *field) {
  static const cm_key OF_NO_WRITE;
  char digits[CM_NUMBER_BYTES];
  *field = (cm_field){.leaf = leaf};
  return read_text(&(maker){.key = &OF_NO_WRITE, .finder = finder}, cm_text_trim(cm_leaf_text(leaf, digits)),
                   by_name, field);
}

bool cm_field_is_url(const cm_field *field) { return is_url(field->text); }
