/* The shapes of a run's replies, as JSON for the host. */
#include "keys.h"
#include "state.h"

/* For all that an outcome shows, as JSON. */
#define MAX_SHOWN_BYTES 2048
/* A smaller share of it would show next to nothing. */
#define MIN_SHOWN_BYTES 200
#define MAX_LEARNED_BYTES 1500
#define MAX_LEARNED_TOOLS 32

static bool has_shape(const cm_checks *checks, const cm_observed *observed) {
  return cm_is_shaped(checks, observed->tool) && (observed->shape.values & ~(uint32_t)CM_IS_MISSING) != 0;
}

static void add_name(cm_buffer *json, const cm_checks *checks, const cm_observed *observed, bool is_first) {
  if (!is_first) cm_buffer_add_string(json, ",");
  cm_buffer_add_quoted(json, cm_catalog_tool(checks->catalog, observed->tool)->name);
  cm_buffer_add_string(json, ":");
}

/* Adds the type, and after it if `also_pooled` the one that other conversations may see. */
static void add_types(cm_buffer *json, const cm_observed *observed, size_t limit, bool also_pooled) {
  cm_arena scratch;
  cm_arena_init(&scratch, json->allocator, SIZE_MAX, NULL, 0);
  cm_shape *shape = cm_shape_copy(&observed->shape, &scratch);
  cm_fold_data_keys(shape);
  cm_add_shape_type(json, shape, limit);
  if (also_pooled) {
    cm_fold_uncommon_keys(shape);
    cm_buffer_add_string(json, ",");
    cm_add_shape_type(json, shape, limit);
  }
  cm_arena_clear(&scratch);
}

/* Tools of whose fields there is a warning come first, and take a larger share. */
static void add_shown(cm_buffer *json, const cm_checks *checks, size_t count) {
  const size_t start = json->length;
  cm_buffer_add_string(json, "{");
  for (int pass = 0; pass < 2; pass++) {
    for (const cm_observed *observed = checks->observed; observed != NULL && count > 0;
         observed = observed->next) {
      if (!has_shape(checks, observed) || observed->is_warned_of != (pass == 0)) continue;
      const size_t mark = json->length;
      const size_t shares = pass == 0 && count > 2 ? 2 : count;
      count--;
      add_name(json, checks, observed, mark == start + 1);
      const size_t used = json->length - start + 1;
      if (used + MIN_SHOWN_BYTES > MAX_SHOWN_BYTES) {
        json->length = mark;
        continue;
      }
      const size_t share = (MAX_SHOWN_BYTES - used) / shares;
      add_types(json, observed, share > MIN_SHOWN_BYTES ? share : MIN_SHOWN_BYTES, false);
    }
  }
  cm_buffer_add_string(json, "}");
}

static void add_learned(cm_buffer *json, const cm_checks *checks) {
  size_t count = 0;
  cm_buffer_add_string(json, "{");
  for (const cm_observed *observed = checks->observed; observed != NULL; observed = observed->next) {
    if (!has_shape(checks, observed) || count == MAX_LEARNED_TOOLS) continue;
    add_name(json, checks, observed, count++ == 0);
    cm_buffer_add_string(json, "[");
    add_types(json, observed, MAX_LEARNED_BYTES, true);
    cm_buffer_add_string(json, "]");
  }
  cm_buffer_add_string(json, "}");
}

bool cm_checks_has_new_shapes(const cm_checks *checks) { return checks->has_new_shapes; }

bool cm_checks_add_shapes(cm_checks *checks, cm_buffer *json) {
  checks->has_new_shapes = false;
  size_t count = 0;
  for (const cm_observed *observed = checks->observed; observed != NULL; observed = observed->next)
    count += has_shape(checks, observed);
  if (count == 0) return false;
  cm_buffer_add_string(json, checks->warned_field_count > 0 ? "{\"warned\":true,\"shown\":" : "{\"shown\":");
  add_shown(json, checks, count);
  if (checks->flags & CM_CHECK_LEARN) {
    cm_buffer_add_string(json, ",\"learned\":");
    add_learned(json, checks);
  }
  cm_buffer_add_string(json, "}");
  return true;
}
