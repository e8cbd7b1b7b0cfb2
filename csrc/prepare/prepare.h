/* Prepares a plain program without the full parser: one that returns its result, and whose TypeScript only
 * needs erasing. It gives exactly what lib/prepare/ would, given stack enough, or declines. So it never words
 * an error or a warning, and it leaves JavaScript's early errors to the engine: when that refuses the code,
 * the full parser must be asked why. Its time is linear, so it needs no stopping. */
#ifndef CM_PREPARE_H
#define CM_PREPARE_H

#include "../buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Borrowed UTF-16, in which columns are counted. */
typedef struct cm_source {
  const uint16_t *units;
  size_t length;
} cm_source;

/* Fills two empty buffers as `PreparedProgram` in lib/prepare/contract.ts says: `code` with UTF-16 and
 * `facts` with ASCII. False when it declines or memory runs out; the caller clears the buffers either way. */
bool cm_prepare_plain(cm_source source, cm_buffer *code, cm_buffer *facts);

#ifdef __cplusplus
}
#endif

#endif
