/* What anyone may append to a journal without its lease, for whoever carries the run. Messages belong to the
 * whole journal, so a retry hears the signals that the run before it had. */
#ifndef CM_RECORD_MESSAGES_H
#define CM_RECORD_MESSAGES_H

#include "base/buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Journals hold these numbers. A SIGNAL has its name as a JSON string, and its data. An END has the id of the
 * run that is to fail, and the error. */
#define CM_MESSAGES(X) X(SIGNAL) X(END)

#define CM_ENUMERATOR(name) CM_MESSAGE_##name,
typedef enum cm_message_kind { CM_MESSAGES(CM_ENUMERATOR) CM_MESSAGE_COUNT } cm_message_kind;
#undef CM_ENUMERATOR

typedef struct cm_message {
  cm_message_kind kind;
  bool is_taken;  /* by a `waitFor`. No journal has this */
  uint64_t at_ms; /* since the epoch */
  cm_owned name;
  cm_owned json;
} cm_message;

/* In the journal's order. Zeroed, it is empty. */
typedef struct cm_messages {
  cm_message *items;
  uint32_t count;
  uint32_t capacity;
} cm_messages;

/* Copies `message` with its texts, which it may have borrowed. False when out of memory. */
bool cm_messages_add(cm_messages *messages, const cm_allocator *allocator, const cm_message *message);
void cm_messages_clear(cm_messages *messages, const cm_allocator *allocator);

#ifdef __cplusplus
}
#endif

#endif
