/* What the replies of one tool have in common: a tree with a node for each place in them. */
#ifndef CM_CHECKS_SHAPE_H
#define CM_CHECKS_SHAPE_H

#include "base/arena.h"
#include "base/buffer.h"

#define CM_MAX_STRING_LITERALS 16
#define CM_MAX_NUMBER_LITERALS 4
#define CM_MAX_COMPARED 64
/* Of one place, and with its quotes. */
#define CM_MAX_SAMPLES 32
#define CM_MAX_SAMPLE_BYTES 48

/* Classes of value, one bit each. lib/realms/prepare/reads-conditions.ts mirrors them. */
enum {
  CM_IS_MISSING = 1 << 0,
  CM_IS_NULL = 1 << 1,
  CM_IS_FALSE = 1 << 2,
  CM_IS_TRUE = 1 << 3,
  CM_IS_ZERO = 1 << 4,
  CM_IS_OTHER_NUMBER = 1 << 5,
  CM_IS_EMPTY_STRING = 1 << 6,
  CM_IS_OTHER_STRING = 1 << 7,
  CM_IS_EMPTY_ARRAY = 1 << 8,
  CM_IS_FILLED_ARRAY = 1 << 9,
  CM_IS_OBJECT = 1 << 10,
  /* Then one for each literal with which the program compares data. */
  CM_IS_FIRST_STRING = 1 << 11,
  CM_IS_FIRST_NUMBER = CM_IS_FIRST_STRING << CM_MAX_STRING_LITERALS,

  CM_IS_BOOLEAN = CM_IS_FALSE | CM_IS_TRUE,
  CM_IS_ARRAY = CM_IS_EMPTY_ARRAY | CM_IS_FILLED_ARRAY,
  CM_IS_STRING = CM_IS_EMPTY_STRING | CM_IS_OTHER_STRING | (CM_IS_FIRST_NUMBER - CM_IS_FIRST_STRING),
  CM_IS_NUMBER = CM_IS_ZERO | CM_IS_OTHER_NUMBER | CM_IS_FIRST_NUMBER * ((1 << CM_MAX_NUMBER_LITERALS) - 1)
};

/* As JSON spells them. */
typedef struct cm_literals {
  cm_text strings[CM_MAX_STRING_LITERALS];
  cm_text numbers[CM_MAX_NUMBER_LITERALS];
  size_t string_count;
  size_t number_count;
  /* The keys of the fields that the program compares with strings, and the cm_spelling_of those strings. */
  cm_text compared_keys[CM_MAX_COMPARED];
  uint64_t spellings[CM_MAX_COMPARED];
  size_t compared_key_count;
  size_t spelling_count;
} cm_literals;

/* A string that was seen at a place. */
typedef struct cm_sample {
  struct cm_sample *next;
  cm_text json;
  uint64_t spelling;
} cm_sample;

typedef struct cm_shape {
  cm_text key; /* of a field, as JSON spells it, without the quotes */
  struct cm_shape *next;
  struct cm_shape *fields;
  struct cm_shape *others;  /* the values of all the keys that are not kept as fields */
  struct cm_shape *element; /* of arrays */
  cm_sample *samples;
  uint32_t values; /* the CM_IS_ bits that were seen here */
  uint32_t count;  /* of values */
  uint32_t object_count;
  uint32_t largest; /* cm_whole_part of its first values */
  uint16_t field_count;
  uint16_t data_key_count; /* of its fields */
  uint8_t traits;          /* cm_trait_of its first values */
  bool keeps_samples;
  bool lacks_samples; /* a string was left out of them */
  bool is_read;       /* by the program */
  bool folds_data_keys;
  bool folds_all_keys; /* so any key may have been there */
} cm_shape;

typedef struct cm_shape_scan {
  cm_arena *arena;
  const cm_literals *literals;
  size_t depth; /* out: the deepest nesting */
  bool is_new;  /* out: a place or a class of value was seen for the first time */
  bool ran_out; /* out: the arena had no room for a part of the text */
} cm_shape_scan;

/* Adds a JSON text to `shape`, which starts zeroed. */
void cm_shape_add(cm_shape *shape, cm_text json, cm_shape_scan *scan);

cm_shape *cm_shape_field(const cm_shape *shape, cm_text key);
/* Whether a new key may become a field. If not its value belongs in `others`, where fields may have moved. */
bool cm_shape_takes_field(cm_shape *shape, cm_text key);
void cm_shape_append(cm_shape *shape, cm_shape *field);
/* Moves the fields that `folds` picks into `others`. Allocates nothing. */
void cm_shape_fold(cm_shape *shape, bool (*folds)(const cm_shape *field, const void *context),
                   const void *context);
/* NULL for NULL, and when out of memory. The keys are borrowed, and the samples left out. */
cm_shape *cm_shape_copy(const cm_shape *shape, cm_arena *arena);

/* Adds a TypeScript type that has at most `limit` bytes as a JSON string. It holds no value. */
void cm_add_shape_type(cm_buffer *out, const cm_shape *shape, size_t limit);

#endif
