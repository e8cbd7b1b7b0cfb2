/* The policy for a guest that shares its process: how much memory it gets, how memory that its engine does
 * not count is pinned on it, and when a thread that will not stop is given up. */
#ifndef CM_CONTAINMENT_H
#define CM_CONTAINMENT_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A guest that has used this much CPU since its run ended is in a builtin that ignores termination. */
#define CM_OVERDUE_CPU_NS 200000000U

/* The engine's young generation, which comes on top of the limit. */
size_t cm_young_heap_bytes(size_t limit);

/* What a heap that has reached its limit may grow to while its guest unwinds. */
size_t cm_unwinding_heap_bytes(size_t limit);

/* Whether the process has given up so many threads, or lost so much memory to them, that it must not risk
 * more. */
bool cm_too_much_abandoned(size_t threads, uint64_t bytes);

/* Whether the engine has kept so much of the isolates that are gone that no more may be built. */
bool cm_too_much_leaked(uint64_t bytes);

/* Counters of the process and of one thread, in bytes. A page fault stands for one page. */
typedef struct cm_memory_sample {
  uint64_t resident;
  uint64_t faulted_by_process;
  uint64_t faulted_by_thread; /* or CM_FAULTS_UNKNOWN */
  uint64_t released_by_engine;
  uint64_t thread_cpu_ns;
} cm_memory_sample;

#define CM_FAULTS_UNKNOWN UINT64_MAX

/* Bounds on the resident memory that one thread has added. Starts zeroed. */
typedef struct cm_memory_meter {
  cm_memory_sample last;
  bool started;
  /* The process's growth, less all that other threads can have caused. So a guest is never blamed for its
   * neighbours or its host, but busy ones can hide it. */
  uint64_t bytes;
  /* What the thread has touched, less what its engine is known to have given back. */
  uint64_t kept;
  /* The process's growth, up to `kept`. */
  uint64_t at_most;
  uint64_t collected_at;
} cm_memory_meter;

typedef enum cm_memory_verdict {
  CM_MEMORY_FINE,
  CM_MEMORY_COLLECT, /* it may be garbage that the engine does not know to be large */
  CM_MEMORY_SUSPECT, /* only a process of its own would show whether it is past the limit */
  CM_MEMORY_EXCEEDED
} cm_memory_verdict;

/* A guest that adds this much after its run has ended is in a builtin that ignores termination. */
#define CM_OVERDUE_BYTES ((uint64_t)16 << 20)

/* False while the process has barely changed, so that the thread's counters need not be read. */
bool cm_memory_meter_wants_sample(const cm_memory_meter *meter, uint64_t resident);
cm_memory_verdict cm_memory_meter_add(cm_memory_meter *meter, const cm_memory_sample *sample, size_t limit);

/* The resident memory that a guest within its limit never adds: heap, garbage, and copies on their way. */
uint64_t cm_resident_allowance(size_t limit);

#ifdef __cplusplus
}
#endif

#endif
