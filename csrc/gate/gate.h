/* The gate stands beside a guest and checks every value that leaves or reaches it. That work can be slow, so
 * it happens on the guest's thread and CPU budget. It keeps nothing that the run's record could not give
 * again. */
#ifndef CM_GATE_H
#define CM_GATE_H

#include "base/settings.h"
#include "catalog/catalog.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_gate cm_gate;

/* Copies `carrier` and `settings`; `catalog` must outlive the gate. NULL when out of memory. Frames for the
 * run are emitted under the lock, and the last is GATE_RESULT or GATE_FAILURE. */
cm_gate *cm_gate_new(const cm_carrier *carrier, const cm_catalog *catalog, const cm_settings *settings);
void cm_gate_free(cm_gate *gate);

/* Takes any frame as untrusted: one that breaks the protocol ends the gate with EngineError, and all are
 * ignored once it has ended. GUEST_ frames come from one thread, with its `engine`; STOP and EVENT_ frames
 * from any thread, and `engine` may then be NULL. */
void cm_gate_feed(cm_gate *gate, const cm_frame *frame, const cm_engine *engine);

/* The guest's thread. Gives the next event, a reply checked against its schema; the text lasts until the next
 * call. False when none is ready. */
bool cm_gate_next_event(cm_gate *gate, const cm_engine *engine, cm_frame *event);

/* Any thread. Ends the gate if the guest has used up its CPU time. Returns the time by which to call again,
 * or CM_NEVER once it has ended. */
uint64_t cm_gate_check(cm_gate *gate, uint64_t cpu_ns);

/* Any thread. */
bool cm_gate_ended(const cm_gate *gate);

/* Any thread. The gate refuses a longer text in a frame of this type, so a sender need copy no more than
 * CM_PREVIEW_BYTES of one. For GUEST_LOG it is 0 once the log is full. */
size_t cm_gate_text_cap(const cm_gate *gate, uint32_t type);

#ifdef __cplusplus
}
#endif

#endif
