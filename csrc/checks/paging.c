/* Whether a tool's replies say that there are pages which the program did not ask for. */
#include "catalog/nearest.h"
#include "findings.h"
#include "spelling.h"

/* As in `pageInfo.hasNextPage` and `meta.pagination.next`. */
#define DETOUR 2

static const char *const MARKERS[] = {"next", "more", "cursor", "after", "continuation", "truncated", NULL};

bool cm_is_paging_key(cm_text key) {
  static const char *const OTHERS[] = {"page",  "pages",  "paging", "pagination", "token", "meta",
                                       "links", "offset", "last",   "done",       NULL};
  return cm_key_has_any(key, MARKERS) || cm_key_has_any(key, OTHERS);
}

/* `nextService` and `nextDue` mark no page. */
static bool is_marker(cm_text key) {
  static const char *const NAMES[] = {"next",      "more",      "after",      "nextPage",    "hasNext",
                                      "hasMore",   "nextToken", "nextOffset", "nextLink",    "nextUrl",
                                      "pageToken", "cursor",    "truncated",  "continuation"};
  for (size_t index = 0; index < sizeof NAMES / sizeof *NAMES; index++) {
    const cm_text name = cm_text_of(NAMES[index]);
    /* The first three count only as the whole key. */
    if (cm_key_has_words(key, name) && (index >= 3 || key.length == name.length)) return true;
  }
  return false;
}

static bool counts_pages(cm_text key) {
  static const char *const PAGES[] = {"pages", NULL};
  return cm_key_has_any(key, PAGES) || cm_key_has_words(key, cm_text_of("pageCount")) ||
         cm_key_has_words(key, cm_text_of("lastPage"));
}

static bool counts_items(cm_text key) {
  static const char *const NAMES[] = {"total", "totalCount", "totalItems", "totalResults", "totalRecords"};
  for (size_t index = 0; index < sizeof NAMES / sizeof *NAMES; index++) {
    if (cm_is_respelling(key, cm_text_of(NAMES[index]))) return true;
  }
  return false;
}

typedef struct paging {
  const cm_checks *checks;
  uint32_t reply_count;
  uint32_t item_count; /* of the longest list, over all replies */
  bool has_last_page;  /* a flag said that there is no more */
  bool is_followed;    /* the program reads a field that leads to further pages */
  bool counts_total;
  bool has_sign;
} paging;

static bool count_items(void *context, const cm_shape *field) {
  paging *state = context;
  if (field->element != NULL && field->element->count > state->item_count)
    state->item_count = field->element->count;
  state->has_last_page |= (field->values & CM_IS_FALSE) && !(field->values & CM_IS_TRUE) &&
                          is_marker(field->key) && !cm_key_has_words(field->key, cm_text_of("truncated"));
  return false;
}

static bool is_sign(void *context, const cm_shape *field) {
  paging *state = context;
  const uint32_t truthy =
      CM_IS_TRUE | (CM_IS_STRING & ~(uint32_t)CM_IS_EMPTY_STRING) | (CM_IS_NUMBER & ~(uint32_t)CM_IS_ZERO);
  const bool is_marked = is_marker(field->key) && (field->values & truthy);
  const bool has_pages = counts_pages(field->key) && field->largest > 1;
  const bool has_items = counts_items(field->key) && field->largest > state->item_count;
  if (!is_marked && !has_pages && !has_items) return false;
  if (!cm_is_unread(state->checks, field)) {
    state->is_followed = true;
    return false;
  }
  /* A bare `total` may as well be an amount of money. */
  if (state->has_sign || (has_items && !state->counts_total)) return false;
  state->has_sign = !has_pages || field->largest > state->reply_count;
  return state->has_sign;
}

cm_route cm_find_unread_pages(cm_checks *checks, const cm_observed *observed, bool is_paging) {
  if (observed->tool & CM_RAW) return (cm_route){.length = 0};
  cm_mark_read_fields(checks);
  paging state = {.checks = checks, .reply_count = observed->shape.count, .counts_total = is_paging};
  cm_find_field(&observed->shape, DETOUR, count_items, &state);
  const cm_route sign = cm_find_field(&observed->shape, DETOUR, is_sign, &state);
  const bool is_complete = state.has_last_page || (state.is_followed && state.reply_count > 1);
  return is_complete || state.item_count == 0 ? (cm_route){.length = 0} : sign;
}
