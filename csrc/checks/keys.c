#include "keys.h"

#include "base/ascii.h"

/* As in `line1` and `p95`. */
#define MAX_DIGITS_IN_NAME 2
/* Fewer unfamiliar keys with values of one type are as likely a record as a dictionary. */
#define MIN_DICTIONARY_KEYS 3

cm_key_kind cm_key_kind_of(cm_text key) {
  if (key.length == 0 || key.length > CM_MAX_KEY_BYTES || cm_is_digit(key.data[0])) return CM_KEY_DATA;
  size_t digits = 0;
  bool is_label = false;
  bool has_hyphen = false;
  for (size_t at = 0; at < key.length; at++) {
    const char byte = key.data[at];
    if (cm_is_digit(byte)) {
      digits++;
    } else if (byte == ' ' || (unsigned char)byte >= 0x80) {
      is_label = true;
    } else if (byte == '-') {
      has_hyphen = true;
    } else if (!cm_is_letter(byte) && byte != '_' && byte != '$' && (byte != '@' || at > 0)) {
      return CM_KEY_DATA;
    }
  }
  if (digits > (has_hyphen || is_label ? 0 : MAX_DIGITS_IN_NAME))
    return cm_key_is_common(key) ? CM_KEY_NAME : CM_KEY_DATA;
  return is_label ? CM_KEY_LABEL : CM_KEY_NAME;
}

/* What an object's keys suggest, taken together. */
typedef struct census {
  const cm_shape *shape;
  size_t common;
  size_t uncommon;
  size_t data;
  bool is_uniform; /* the values have one type */
  bool holds_like_records;
} census;

static uint32_t type_of(const cm_shape *shape) {
  uint32_t type = shape->values & CM_IS_OBJECT;
  const uint32_t groups[] = {CM_IS_BOOLEAN, CM_IS_NUMBER, CM_IS_STRING, CM_IS_ARRAY};
  for (size_t index = 0; index < sizeof groups / sizeof *groups; index++)
    type |= shape->values & groups[index] ? groups[index] : 0;
  return type;
}

/* Several records with the same first field, as under the names of users or of categories. */
static bool holds_like_records(const cm_shape *shape) {
  const cm_shape *first = shape->fields;
  if (first == NULL || first->fields == NULL || (first->next == NULL && shape->others == NULL)) return false;
  for (const cm_shape *field = first->next; field != NULL; field = field->next) {
    if (cm_shape_field(field, first->fields->key) == NULL) return false;
  }
  return true;
}

static census take_census(const cm_shape *shape) {
  census found = {.shape = shape,
                  .data = shape->others != NULL,
                  .is_uniform = true,
                  .holds_like_records = holds_like_records(shape)};
  for (const cm_shape *field = shape->fields; field != NULL; field = field->next) {
    if (cm_key_kind_of(field->key) == CM_KEY_DATA) {
      found.data++;
    } else if (cm_key_is_common(field->key)) {
      found.common++;
    } else {
      found.uncommon++;
    }
    found.is_uniform &= type_of(field) == type_of(shape->fields);
  }
  return found;
}

/* Then even a key such as `admin` is one of its entries. */
static bool is_dictionary(const census *keys) {
  return keys->is_uniform && keys->uncommon + keys->data > 2 * keys->common;
}

static bool has_digit(cm_text key) {
  while (key.length > 0 && !cm_is_digit(key.data[key.length - 1])) key.length--;
  return key.length > 0;
}

static bool is_probably_data(const cm_shape *field, const void *context) {
  const census *keys = context;
  const cm_key_kind kind = cm_key_kind_of(field->key);
  if (kind == CM_KEY_DATA) return true;
  if (!is_dictionary(keys)) return false;
  if (keys->data > 0 || has_digit(field->key)) return true;
  const bool is_in_every_record = field->count > 1 && field->count == keys->shape->object_count;
  if (field->values & CM_IS_OBJECT) return keys->uncommon > 1 && field->fields != NULL;
  return !is_in_every_record && (kind == CM_KEY_LABEL || keys->uncommon >= MIN_DICTIONARY_KEYS);
}

static bool may_be_data(const cm_shape *field, const void *context) {
  const census *keys = context;
  return is_dictionary(keys) || keys->holds_like_records || !cm_key_is_common(field->key);
}

static void fold_everywhere(cm_shape *shape, bool (*folds)(const cm_shape *, const void *)) {
  if (shape == NULL) return;
  const census keys = take_census(shape);
  cm_shape_fold(shape, folds, &keys);
  for (cm_shape *field = shape->fields; field != NULL; field = field->next) fold_everywhere(field, folds);
  fold_everywhere(shape->others, folds);
  fold_everywhere(shape->element, folds);
}

void cm_fold_data_keys(cm_shape *shape) { fold_everywhere(shape, is_probably_data); }

void cm_fold_uncommon_keys(cm_shape *shape) { fold_everywhere(shape, may_be_data); }
