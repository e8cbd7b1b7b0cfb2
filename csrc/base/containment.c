#include "containment.h"

#define MIB ((size_t)1 << 20)
#define MAX_ABANDONED_THREADS 8
#define MAX_ABANDONED_BYTES (512 * (uint64_t)MIB)
/* What leaks is in a table of 256 MiB, which the host and every live isolate need too. V8 aborts when it is
 * full. */
#define MAX_LEAKED_BYTES (170 * (uint64_t)MIB)
#define SAMPLE_STEP (2 * MIB)
/* So that a guest with quiet neighbours is found guilty before it is suspected. */
#define SUSPICION_MARGIN (12 * MIB)
/* No thread touches new memory faster, even in huge pages. */
#define MAX_BYTES_PER_CPU_NS 16

size_t cm_young_heap_bytes(size_t limit) {
  /* V8 splits it in three, and wants a power of two for each part. */
  size_t part = MIB;
  while (part < 16 * MIB && part * 16 <= limit) part *= 2;
  return 3 * part;
}

size_t cm_unwinding_heap_bytes(size_t limit) { return limit * 2 + 16 * MIB; }

bool cm_too_much_abandoned(size_t threads, uint64_t bytes) {
  return threads >= MAX_ABANDONED_THREADS || bytes >= MAX_ABANDONED_BYTES;
}

bool cm_too_much_leaked(uint64_t bytes) { return bytes >= MAX_LEAKED_BYTES; }

uint64_t cm_resident_allowance(size_t limit) { return 2 * (uint64_t)limit + 40 * MIB; }

bool cm_memory_meter_wants_sample(const cm_memory_meter *meter, uint64_t resident) {
  const uint64_t last = meter->last.resident;
  return !meter->started || (resident > last ? resident - last : last - resident) >= SAMPLE_STEP;
}

static uint64_t add_signed(uint64_t bytes, int64_t change) {
  return change < -(int64_t)bytes ? 0 : bytes + (uint64_t)change;
}

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

cm_memory_verdict cm_memory_meter_add(cm_memory_meter *meter, const cm_memory_sample *sample, size_t limit) {
  const int64_t growth = (int64_t)(sample->resident - meter->last.resident);
  if (meter->started && sample->faulted_by_thread == CM_FAULTS_UNKNOWN) {
    /* What the process gained while the thread slept is not its doing. */
    const int64_t cpu_ns = (int64_t)(sample->thread_cpu_ns - meter->last.thread_cpu_ns);
    meter->at_most = add_signed(meter->at_most, smaller(growth, cpu_ns * MAX_BYTES_PER_CPU_NS));
  } else if (meter->started) {
    const int64_t own = (int64_t)(sample->faulted_by_thread - meter->last.faulted_by_thread);
    const int64_t others = (int64_t)(sample->faulted_by_process - meter->last.faulted_by_process) - own;
    /* One fault can bring in a huge page, which makes `others` too small; `own` then bounds the blame. */
    meter->bytes = add_signed(meter->bytes, smaller(growth - others, own));
    meter->kept =
        add_signed(meter->kept, own - (int64_t)(sample->released_by_engine - meter->last.released_by_engine));
    /* Capped as a whole: step by step, neighbours that swell and shrink would wear it down to nothing. */
    meter->at_most = add_signed(meter->at_most, growth);
    if (meter->at_most > meter->kept) meter->at_most = meter->kept;
  }
  meter->last = *sample;
  meter->started = true;

  if (meter->bytes > cm_resident_allowance(limit)) return CM_MEMORY_EXCEEDED;
  if (meter->at_most > limit && meter->at_most > meter->collected_at + limit / 2) {
    meter->collected_at = meter->at_most;
    return CM_MEMORY_COLLECT;
  }
  return meter->at_most > cm_resident_allowance(limit) + SUSPICION_MARGIN ? CM_MEMORY_SUSPECT
                                                                          : CM_MEMORY_FINE;
}
