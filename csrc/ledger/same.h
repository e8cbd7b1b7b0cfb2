/* When two writes are the same: they are of one tool, and their arguments are equal apart from the ids and
 * times that a program generated. */
#ifndef CM_LEDGER_SAME_H
#define CM_LEDGER_SAME_H

#include "generated.h"
#include "json/json.h"

/* A place in the arguments that holds a UUID, a time or a generated word. */
typedef struct cm_blank {
  cm_token token;
  cm_generated *generated; /* NULL if it is data */
  uint64_t path;           /* of the member, without the indexes of arrays */
  uint64_t value;          /* the hash of what is sent there */
  bool is_name;
} cm_blank;

typedef struct cm_key {
  uint64_t tool;
  cm_text outline; /* the arguments in one spelling, without what is in the blanks */
  cm_blank *blanks;
  size_t blank_count;
  uint64_t outline_hash; /* equal for writes that may be the same */
  uint64_t exact_hash;   /* equal for writes whose tools get equal arguments */
  /* What the clock can have read when the arguments were made. */
  uint64_t from_ms;
  uint64_t until_ms;
} cm_key;

/* Fills in `key`, whose tool and times are set, from `pool`. `arguments` must last as long. */
void cm_key_make(cm_key *key, const cm_finder *finder, const cm_json *arguments, cm_pool *pool);

bool cm_key_is_exactly(const cm_key *key, const cm_key *earlier);
bool cm_key_is_same(const cm_key *key, const cm_key *earlier);
/* Both lie equally far from their own present, as far as we know when that was. */
bool cm_time_moved_with_clock(const cm_key *key, const cm_token *time, const cm_key *earlier,
                              const cm_token *earlier_time);
/* Whether an earlier write that is the same may hold something else in this blank. */
bool cm_blank_is_free(const cm_blank *blank, uint64_t tool);

/* A leaf of the arguments as text. A number is spelt into `digits`. */
#define CM_NUMBER_BYTES 32
cm_text cm_leaf_text(const cm_json *leaf, char digits[CM_NUMBER_BYTES]);
/* `order` and `orders[0]` have one path, as a mend may make a list of an argument. */
uint64_t cm_path_of(uint64_t parent, const cm_json *child);

#endif
