/* The one message format between a guest, its gate and its run, which may be in different processes.
 * On a byte stream a frame is five little-endian 32-bit words (type, run, id, detail, length), then text. */
#ifndef CM_FRAME_H
#define CM_FRAME_H

#include "buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CM_FRAME_HEADER_BYTES 20

/* How much of an oversized text a sender copies. It then gives the size in bytes, or a lower bound, in
 * `detail`. */
#define CM_PREVIEW_BYTES 1024

/* While the host has more than this to read, a guest that calls a tool waits. Its logs are bounded anyway. */
#define CM_MAX_BACKLOG_BYTES ((size_t)4 << 20)

/* A turn is what a program does from one event to the next. Turns, calls and timers each count from 1. */
#define CM_FRAME_TYPES(X)                                                                                    \
  /* guest to gate */                                                                                        \
  X(GUEST_FACTS)  /* text: what the preparer found */                                                        \
  X(GUEST_CALL)   /* id: the turn; text: function name, "\n", arguments */                                   \
  X(GUEST_RESULT) /* text: JSON, or empty for no result */                                                   \
  X(GUEST_ERROR)  /* text: {name, message, line?, column?, wanted?, fields?} */                              \
  /* guest to run, through the gate */                                                                       \
  X(GUEST_LOG)    /* text: one entry */                                                                      \
  X(GUEST_WARN)   /* text: one warning */                                                                    \
  X(GUEST_TIMERS) /* text: delays in ms from the next IDLE, each followed by a comma */                      \
  X(GUEST_CLOCK)  /* id: the turn; text: more of what it read from the clock */                              \
  X(GUEST_SPELT)  /* text: what a stand-in has become in a string that the program holds */                  \
  X(GUEST_IDLE)   /* id: the turn that is over */                                                            \
  /* gate to run */                                                                                          \
  X(GATE_COMPLAINT) /* about the next call. detail: 1 if no own validator can overrule it; text: why */      \
  X(GATE_CALL)    /* id: the turn; detail: the tool's index | CM_RAW, or CM_NO_TOOL; text: arguments, or the \
                     name */                                                                                 \
  X(GATE_CALLS)   /* several GATE_CALLs that a carrier has joined: see cm_frame_join_calls */                \
  X(GATE_REFUSAL) /* id: the call whose reply was refused; text: the error that took its place */            \
  X(GATE_SHAPES)  /* text: what replies looked like */                                                       \
  X(GATE_OVERSIZED) /* for the host. text: a result that is too large, just before GATE_FAILURE */           \
  X(GATE_RESULT)    /* its last. id: milliseconds since it opened; text: JSON, or empty */                   \
  X(GATE_FAILURE)   /* its last. id: the same; detail: a cm_stop; text: the outcome's error */               \
  /* to a gate */                                                                                            \
  X(STOP) /* detail: a cm_stop; text: its cause, or empty */                                                 \
  /* run to guest, through the gate. In those that begin a turn, detail is its stream of random numbers */   \
  X(EVENT_START)  /* text: the seed, then the names of the builtins, with spaces between */                  \
  X(EVENT_RESULT) /* id: the call; text: JSON, or empty for undefined */                                     \
  X(EVENT_ERROR)  /* id: the call; text: {name, message, ...fields} */                                       \
  X(EVENT_TIMER)  /* id: the timer */                                                                        \
  X(EVENT_CLOCK)  /* text: what the next turn is to read from the clock */                                   \
  X(EVENT_SYNC)   /* asks for GUEST_IDLE */                                                                  \
  /* between a host and its helper process */                                                                \
  X(HELPER_CATALOG) /* to it. id: a slot below CM_HELPER_SLOTS; text: a catalog's description */             \
  X(HELPER_START)   /* to it. id: the catalog's slot; text: see cm_start_read */                             \
  X(HELPER_READY)   /* from it: it has started, or the guest of a stopped run is gone */

#define CM_FRAME_ENUMERATOR(name) CM_FRAME_##name,
typedef enum cm_frame_type { CM_FRAME_TYPES(CM_FRAME_ENUMERATOR) CM_FRAME_TYPE_COUNT } cm_frame_type;
#undef CM_FRAME_ENUMERATOR

/* Why a run was ended from outside the program. */
#define CM_STOPS(X) X(NONE) X(TIMEOUT) X(CPU_TIME) X(ABORT) X(MEMORY) X(LIMIT) X(ENGINE) X(TOO_DEEP) X(BUSY)

#define CM_STOP_ENUMERATOR(name) CM_STOP_##name,
typedef enum cm_stop { CM_STOPS(CM_STOP_ENUMERATOR) CM_STOP_COUNT } cm_stop;
#undef CM_STOP_ENUMERATOR

#define CM_NO_TOOL UINT32_MAX
/* The text of an EVENT_RESULT that is to be a stand-in. No tool's reply starts with a space. The gate puts
 * the tool's output schema in place of the null. */
#define CM_STAND_IN_REPLY " null"
static inline bool cm_is_stand_in(cm_text reply) { return reply.length > 0 && reply.data[0] == ' '; }

#define CM_RAW 0x80000000U
#define CM_HELPER_SLOTS 16
#define CM_HELPER_SEATS 4096

typedef struct cm_frame {
  uint32_t type;
  uint32_t run; /* routing for the carrier; the core ignores it */
  uint32_t id;
  uint32_t detail;
  cm_text text;
} cm_frame;

/* The size of `value`, which ends the text of `frame`, before the sender cut it short. */
size_t cm_frame_value_bytes(const cm_frame *frame, cm_text value);

void cm_frame_write_header(const cm_frame *frame, char header[CM_FRAME_HEADER_BYTES]);

/* Reads one frame off the front of `input`; its text points into the input. Returns false, leaving `input`
 * unchanged, when no whole frame is there. */
bool cm_frame_read(cm_text *input, cm_frame *frame);

/* Each frame costs a crossing to JavaScript and one back to the core. So if `frame` and those at the front of
 * `input` are small calls of one run, this takes them off and makes `frame` one GATE_CALLS, whose text is in
 * `joined`. */
void cm_frame_join_calls(cm_frame *frame, cm_text *input, cm_buffer *joined);
/* Takes a GATE_CALL off the front of such a text. */
bool cm_frame_take_call(cm_text *joined, cm_frame *call);

#ifdef __cplusplus
}
#endif

#endif
