/* A write's arguments as a set of values, for telling whether two writes may be the same business. */
#ifndef CM_LEDGER_FIELDS_H
#define CM_LEDGER_FIELDS_H

#include "names.h"
#include "same.h"

#define CM_MAX_SEARCHED_PROSE_BYTES 400

/* What sort of name a value is. */
typedef enum cm_form { CM_FORM_DIGITS = 1, CM_FORM_ADDRESS = 2, CM_FORM_FLAG = 4, CM_FORM_OTHER = 8 } cm_form;

typedef struct cm_field {
  uint64_t path;
  uint64_t value;  /* a hash that ignores case, outer spaces, other usual spellings, and what was generated */
  uint64_t number; /* see cm_last_number */
  cm_text text;    /* of a string */
  const cm_json *leaf; /* NULL for a part of a text */
  cm_role role;
  cm_form form;
  bool is_in_prose; /* it is part of another field's text */
  bool is_in_list;
  bool is_in_url;        /* the last id in one. It is only kept to be found in a list */
  bool is_row;           /* a whole row, of SQL or of a list. It is only kept to be found */
  bool is_per_try;       /* the program changes it with each try */
  bool is_state_per_try; /* and its name says how things stand */
  bool is_negative;
  bool is_time;  /* it is nothing else, and its name says nothing */
  bool is_title; /* prose under a name that does not say so, which is often data */
} cm_field;

/* Sorted by path, then value. None occurs twice. */
typedef struct cm_fields {
  cm_field *of;
  size_t count;
  uint64_t hash; /* of all but the noise */
} cm_fields;

/* `arguments` must last as long as `pool`. */
cm_fields cm_fields_make(const cm_key *key, const cm_finder *finder, const cm_json *arguments, cm_pool *pool);
/* Only the role and the value that it would have as an argument. False if it would be no field. */
bool cm_field_of_leaf(const cm_finder *finder, const cm_json *leaf, cm_role by_name, cm_field *field);
/* In place. */
cm_fields cm_fields_sort(cm_field *all, size_t count);

/* It may say which item or party a write is about. */
static inline bool cm_field_is_name(const cm_field *field) { return field->role >= CM_ROLE_OTHER; }

static inline bool cm_field_is_amount(const cm_field *field) {
  return field->role == CM_ROLE_QUANTITY && field->form != CM_FORM_FLAG;
}

/* It is taken to change with each try, but may as well say which item this is. */
static inline bool cm_field_may_name_by_try(const cm_field *field) {
  return field->is_per_try && field->role > CM_ROLE_QUANTITY;
}

bool cm_field_is_url(const cm_field *field);
bool cm_fields_name_by_try(const cm_fields *fields);
/* A name that is an argument of its own in `other` is here only part of a text, such as a URL or a query. */
bool cm_fields_embed_name(const cm_fields *fields, const cm_fields *other);
bool cm_fields_have_noise(const cm_fields *fields);
/* One of those at the path, or NULL. */
const cm_field *cm_fields_at(const cm_fields *fields, uint64_t path);
/* The place of the first field after `at` that has another path. */
size_t cm_fields_end_of_path(const cm_fields *fields, size_t at);
/* The names in a list that say most of what the write is about. None if it has no such list. */
cm_fields cm_fields_items(const cm_fields *fields);
bool cm_fields_have(const cm_fields *fields, const cm_field *field);
/* Under any path. Only the first few fields are searched. */
const cm_field *cm_fields_find_value(const cm_fields *fields, uint64_t value);

#endif
