/* Keeps the words that JavaScript prints for a missing or mistyped value out of a write's text.
 * A word passes where the program or a reply had it with the same text before or after it. */
#ifndef CM_CHECKS_WORDS_H
#define CM_CHECKS_WORDS_H

#include "base/arena.h"
#include "base/buffer.h"

/* Follows the tool's id in each refusal of a value, by which a quoted refusal is recognised. */
#define CM_REFUSED_VALUE " did not run: its arguments have "

/* How a program takes strings apart, and so may move a word out of the text that a reply had around it. */
typedef enum cm_cuts { CM_CUTS_NOTHING, CM_CUTS_ENDS, CM_CUTS_ANYWHERE } cm_cuts;

/* Zeroed, it watches nothing. The sets have a bit for each word. */
typedef struct cm_words {
  unsigned watched;
  unsigned unsure; /* the program may have got these in a way that we cannot follow */
  cm_cuts cuts;
  struct cm_excuse *excuses; /* the places where the program or a reply has a word */
  size_t excuse_count;
  size_t sightings;
} cm_words;

/* `decodes`: the program unpacks text that no reply shows. */
void cm_words_watch(cm_words *words, cm_cuts cuts, bool decodes);

/* Takes note of the words in a JSON text, which is the program's own or else a tool's. */
void cm_words_see(cm_words *words, cm_text json, bool is_programs, cm_arena *arena);

/* Whether a JSON text quotes a refusal, whose words excuse nothing. */
bool cm_quotes_refusal(cm_text json);

/* Returns false, with the reason in `message`, for a write that must not run. Otherwise it may add a
 * warning. */
bool cm_words_admit(cm_words *words, cm_text tool_id, cm_text arguments, cm_buffer *message);

#endif
