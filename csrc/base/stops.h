/* The errors that end a run, and those that refuse a call, as JSON objects. */
#ifndef CM_STOPS_H
#define CM_STOPS_H

#include "buffer.h"
#include "settings.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cm_limit {
  CM_LIMIT_PROGRAM,
  CM_LIMIT_CALLS,
  CM_LIMIT_ARGUMENTS,
  CM_LIMIT_TOOL_RESULT,
  CM_LIMIT_RESULT,
  CM_LIMIT_IMAGES,
  CM_LIMIT_JOURNAL,
  CM_LIMIT_RECORDS
} cm_limit;

/* Adds `{"name":…,"message":…`, and leaves the object open. */
void cm_open_error(cm_buffer *out, cm_text name, cm_text message);
/* `{name, message, tool}`, as a program sees it. */
void cm_add_refusal(cm_buffer *out, const char *name, cm_text tool, cm_text message);
/* A `stop` that is none counts as CM_STOP_ENGINE. Returns the one that was used. */
cm_stop cm_add_stop_error(cm_buffer *out, const cm_settings *settings, uint32_t stop, cm_text cause);
/* `subject` is the tool's id, or how the result starts. */
void cm_add_limit_error(cm_buffer *out, const cm_settings *settings, cm_limit limit, uint64_t amount,
                        cm_text subject);

#define CM_BROKEN_PROTOCOL "the core got a message that breaks its protocol"
#define CM_OUT_OF_MEMORY_ERROR "{\"name\":\"EngineError\",\"message\":\"The host ran out of memory.\"}"

#ifdef __cplusplus
}
#endif

#endif
