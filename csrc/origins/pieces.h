/* Cuts text into the pieces by which a copy of it is recognised: words, and the names that words form, such
 * as an address. Case does not count, and neither do the characters between names. */
#ifndef CM_ORIGINS_PIECES_H
#define CM_ORIGINS_PIECES_H

#include "base/base.h"

typedef enum cm_piece_kind {
  CM_PIECE_WORD, /* a run of letters or of digits, or one character of a script that has no spaces */
  CM_PIECE_PAIR, /* a word with the one before it */
  CM_PIECE_NAME  /* several words with only `.@-_+%` between them */
} cm_piece_kind;

typedef struct cm_piece {
  cm_piece_kind kind;
  uint64_t hash;   /* never 0 */
  bool is_telling; /* a program is unlikely to compute it by chance, as it might a count or a date */
} cm_piece;

/* `text` is UTF-8 that may have JSON's escapes, at any depth of quoting. A writer who does not know `seed`
 * cannot make two pieces collide. */
void cm_cut_into_pieces(cm_text text, uint64_t seed, void (*visit)(void *context, const cm_piece *piece),
                        void *context);

#endif
