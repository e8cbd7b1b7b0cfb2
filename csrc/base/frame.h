/* The one message format between guest, core and host. lib/core/frames.ts mirrors it.
 * On a byte stream a frame is five little-endian 32-bit words (type, run, id, detail, length), then text. */
#ifndef CM_FRAME_H
#define CM_FRAME_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CM_FRAME_HEADER_BYTES 20

/* In a frame that carries a value into the core, a non-zero `detail` is the value's size in bytes (or a lower
 * bound) when the sender cut the text short at cm_run_text_cap. */
#define CM_FRAME_TYPES(X)                                                                        \
  /* guest to core */                                                                            \
  X(GUEST_CALL)   /* id counts from 1; text: function name, "\n", arguments */                   \
  X(GUEST_LOG)    /* text: one entry */                                                          \
  X(GUEST_WARN)   /* text: one warning */                                                        \
  X(GUEST_IDLE)   /* id: how many replies the guest has acted on */                              \
  X(GUEST_RESULT) /* text: JSON, or empty for no result */                                       \
  X(GUEST_ERROR)  /* text: {name, message, line?, column?, wanted?} */                           \
  /* host to core */                                                                             \
  X(HOST_RESULT)  /* id; text: JSON, or empty for undefined */                                   \
  X(HOST_ERROR)   /* id; text: {name, message, ...fields} */                                     \
  X(HOST_INVALID) /* id; text: why the tool's own validator refused the arguments */             \
  X(HOST_DENIED)  /* id; text: why the call was not approved */                                  \
  X(HOST_PAUSE)   /* a person is deciding; pauses nest */                                        \
  X(HOST_RESUME)  /* ends one pause */                                                           \
  X(STOP)         /* from host or engine. detail: a cm_stop; text: its cause, or empty */        \
  /* core to host */                                                                             \
  X(CALL)    /* id; detail: the tool's index; text: arguments */                                 \
  X(REFUSED) /* id; detail: the tool's index, or CM_NO_TOOL; text: {name, message, tool} */      \
  X(LOG)     /* text: one entry; only with CM_REPORT_LOGS */                                     \
  X(TRACE)   /* text: {durationMs, calls}; only with CM_REPORT_TRACE, just before DONE */        \
  X(DONE)    /* text: the outcome; detail: the cm_stop, if any. Sent once, and last */           \
  /* core to guest */                                                                            \
  X(REPLY_RESULT) /* id; text: JSON, or empty for undefined */                                   \
  X(REPLY_ERROR)  /* id; text: {name, message, ...fields} */                                     \
  /* between a host and its helper process */                                                    \
  X(HELPER_CATALOG) /* to it. id: a slot below CM_HELPER_SLOTS; text: a catalog's description */ \
  X(HELPER_START)   /* to it. id: the catalog's slot; text: see cm_start_read */                 \
  X(HELPER_READY)   /* from it: it has started, or the guest of a stopped run is gone */

#define CM_FRAME_ENUMERATOR(name) CM_FRAME_##name,
typedef enum cm_frame_type { CM_FRAME_TYPES(CM_FRAME_ENUMERATOR) CM_FRAME_TYPE_COUNT } cm_frame_type;
#undef CM_FRAME_ENUMERATOR

/* Why a run was ended from outside the program. */
#define CM_STOPS(X) X(NONE) X(TIMEOUT) X(CPU_TIME) X(ABORT) X(MEMORY) X(LIMIT) X(ENGINE) X(TOO_DEEP)

#define CM_STOP_ENUMERATOR(name) CM_STOP_##name,
typedef enum cm_stop { CM_STOPS(CM_STOP_ENUMERATOR) CM_STOP_COUNT } cm_stop;
#undef CM_STOP_ENUMERATOR

#define CM_NO_TOOL UINT32_MAX
#define CM_HELPER_SLOTS 16

typedef struct cm_frame {
  uint32_t type;
  uint32_t run; /* routing for the carrier; the core ignores it */
  uint32_t id;
  uint32_t detail;
  cm_text text;
} cm_frame;

void cm_frame_write_header(const cm_frame *frame, char header[CM_FRAME_HEADER_BYTES]);

/* Reads one frame off the front of `input`; its text points into the input. Returns false, leaving `input`
 * unchanged, when no whole frame is there. */
bool cm_frame_read(cm_text *input, cm_frame *frame);

#ifdef __cplusplus
}
#endif

#endif
