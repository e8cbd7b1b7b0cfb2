#include "judge.h"

#include "alike.h"
#include "bulk.h"
#include "closings.h"
#include "dropped.h"
#include "fallbacks.h"
#include "overwrites.h"
#include "redrawn.h"

/* APIs forget an idempotency key after a day. */
#define KEY_LIFETIME_MS ((uint64_t)(23 * CM_MS_PER_HOUR))

static const cm_ruling NEW = {.action = CM_LEDGER_RUN};

bool cm_ledger_may_repeat_unasked(uint64_t at_ms, uint64_t now_ms) {
  return at_ms == 0 || now_ms < at_ms + KEY_LIFETIME_MS;
}

static cm_ruling stop_for(cm_stop_reason reason, const cm_entry *earlier) {
  return (cm_ruling){.action = CM_LEDGER_STOP, .earlier = earlier, .reason = reason};
}

static cm_ruling stop_with_likeness(cm_stop_reason reason, const cm_entry *earlier) {
  cm_ruling stop = stop_for(reason, earlier);
  stop.offers_likeness = true;
  return stop;
}

static cm_ruling answer_as(cm_ledger_action action, const cm_entry *earlier, cm_taking taking) {
  if (action == CM_LEDGER_SKIP && earlier->write.reply_is_error) action = CM_LEDGER_THROW;
  return (cm_ruling){
      .action = action, .earlier = earlier, .taking = taking, .is_earlier = true, .keeps_arguments = true};
}

static bool is_permitted(const cm_ledger *ledger, const cm_entry *earlier, cm_permit permit) {
  const cm_permission *permission = cm_ledger_permission(ledger, earlier);
  return permission != NULL && permission->permit == permit;
}

/* To finish the work of two runs, a caller retries one and skips the other's tools. It has not thereby
 * decided on either run's unknown and closing writes, so they count as retried and no more. */
static bool is_adopted(const cm_ledger *ledger, const cm_entry *earlier) {
  const cm_permission *permission = cm_ledger_permission(ledger, earlier);
  return earlier->tool->has_unretried && ledger->retried_runs > 0 && permission != NULL &&
         permission->permit == CM_PERMIT_SKIP && cm_text_equal(permission->name, earlier->write.tool);
}

static cm_ruling judge_same_as_done(const cm_ledger *ledger, const cm_entry *done) {
  const bool is_closing = cm_closings_find_unclosed(&ledger->book, ledger->tools, done) != NULL;
  const bool is_skipped =
      is_permitted(ledger, done, CM_PERMIT_SKIP) && !(is_closing && is_adopted(ledger, done));
  if ((done->write.is_retried && !is_closing) || is_skipped)
    return answer_as(CM_LEDGER_SKIP, done, CM_TAKES_WHOLLY);
  if (!is_permitted(ledger, done, CM_PERMIT_REPEAT))
    return stop_for(is_closing ? CM_STOPS_AS_CLOSING : CM_STOPS_AS_SAME, done);
  /* A closing write that is made again is one more, so the earlier is still there to be matched. */
  return (cm_ruling){.action = CM_LEDGER_RUN,
                     .earlier = done,
                     .taking = done->write.is_retried ? CM_TAKES_ACCOUNT : CM_TAKES_WHOLLY,
                     .is_repeat = true};
}

static cm_ruling judge_same_as_taken_back(const cm_ledger *ledger, const cm_entry *earlier) {
  if (is_permitted(ledger, earlier, CM_PERMIT_REPEAT))
    return (cm_ruling){
        .action = CM_LEDGER_RUN, .earlier = earlier, .taking = CM_TAKES_WHOLLY, .is_repeat = true};
  return is_permitted(ledger, earlier, CM_PERMIT_SKIP) && !is_adopted(ledger, earlier)
             ? answer_as(CM_LEDGER_SKIP, earlier, CM_TAKES_WHOLLY)
             : stop_for(CM_STOPS_AS_TAKEN_BACK, earlier);
}

static cm_ruling judge_same_as_unknown(const cm_ledger *ledger, const cm_write *write,
                                       const cm_entry *unknown) {
  const cm_write *earlier = &unknown->write;
  if (unknown->is_under_way) return answer_as(CM_LEDGER_THROW, unknown, CM_TAKES_DOUBT);
  const bool adopted = is_adopted(ledger, unknown);
  const bool is_retried = earlier->is_retried || adopted;
  const bool is_safe = is_retried && write->is_idempotent && !earlier->may_be_undone &&
                       cm_ledger_may_repeat_unasked(earlier->at_ms, write->at_ms);
  /* A permit that is about earlier writes does not cover what has become unknown since. */
  const cm_permission *permission = adopted || (unknown->is_own && unknown->tool->earlier.all > 0)
                                        ? NULL
                                        : cm_ledger_permission(ledger, unknown);
  if (is_safe || (permission != NULL && permission->permit == CM_PERMIT_REPEAT)) {
    cm_ruling again = answer_as(CM_LEDGER_RUN, unknown, CM_TAKES_WHOLLY);
    again.is_repeat = true;
    return again;
  }
  if (permission != NULL) return answer_as(CM_LEDGER_SKIP, unknown, CM_TAKES_WHOLLY);
  return is_retried ? answer_as(CM_LEDGER_THROW, unknown, CM_TAKES_DOUBT)
                    : stop_for(CM_STOPS_AS_SAME, unknown);
}

static const cm_entry *find_same_in_doubt(const cm_ledger *ledger, const cm_entry *write) {
  const cm_entry *same = cm_book_find_same(&ledger->doubts, 0, 0, write);
  if (same != NULL) return same;
  cm_walk walk = cm_book_walk(&ledger->doubts,
                              cm_place(CM_SHELF_BUT_FOR_NOISE, write->tool->hash, write->fields.hash), 1);
  same = cm_walk_next(&walk);
  return same != NULL && cm_fields_have_noise(&write->fields) && !cm_identities_differ(write, same) ? same
                                                                                                    : NULL;
}

/* It keeps every value of `earlier` but its texts. */
static bool is_close(const cm_entry *write, const cm_entry *earlier) {
  for (size_t at = 0; at < earlier->fields.count; at++) {
    const cm_field *field = &earlier->fields.of[at];
    if (field->role != CM_ROLE_NOISE && field->role != CM_ROLE_PROSE && !field->is_in_prose &&
        !cm_fields_have(&write->fields, field))
      return false;
  }
  return true;
}

static bool was_unknown(const cm_entry *earlier) {
  const cm_write_state state = earlier->write.state;
  return state == CM_WRITE_UNKNOWN || (state == CM_WRITE_DONE && earlier->write.was_unknown);
}

static bool is_far_from_unknown(const cm_entry *write, const cm_entry *earlier) {
  return was_unknown(earlier) && !is_close(write, earlier);
}

static bool is_simply_done(const cm_entry *earlier) {
  return earlier->write.state == CM_WRITE_DONE && !was_unknown(earlier) && !cm_entry_is_taken_back(earlier);
}

static const cm_permission *permission_for(const cm_ledger *ledger, cm_likeness likeness) {
  const cm_permission *narrow =
      cm_ledger_permission_named(ledger, cm_text_of(likeness.names[CM_PERMIT_SKIP]));
  if (narrow != NULL) return narrow;
  const cm_permission *wide =
      cm_ledger_permission_named(ledger, cm_text_of(likeness.names[CM_PERMIT_REPEAT]));
  return wide != NULL && wide->permit == CM_PERMIT_REPEAT ? wide : NULL;
}

static bool is_alike_permitted(const cm_ledger *ledger, const cm_entry *write, const cm_entry *earlier,
                               cm_permit permit) {
  if (ledger->permissions == NULL) return false;
  const cm_permission *permission =
      permission_for(ledger, cm_likeness_of(CM_LIKE_THIS_WRITE, write, earlier));
  if (permission == NULL && is_simply_done(earlier))
    permission = permission_for(ledger, cm_likeness_of(CM_LIKE_DONE_WRITES, write, earlier));
  if (permission != NULL) return permission->permit == permit;
  permission = cm_ledger_permission(ledger, earlier);
  /* To skip a write by its call id may only say that it took effect, and not that it covers some other write.
   */
  const bool may_be_other =
      was_unknown(earlier) || (is_simply_done(earlier) && cm_likeness_is_needed(&ledger->book, earlier));
  if (permission != NULL && permission->permit == CM_PERMIT_SKIP && may_be_other && !is_close(write, earlier))
    permission = cm_ledger_permission_named(ledger, earlier->write.tool);
  return permission != NULL && permission->permit == permit;
}

typedef struct alike_filter {
  const cm_ledger *ledger;
  const cm_entry *write;
  const cm_entry *failed; /* that the write is the same as, or NULL */
  bool wants_close;
} alike_filter;

static bool counts_as_alike(const void *context, const cm_entry *earlier) {
  const alike_filter *filter = context;
  /* A program that made both, in that order, took them for two. */
  if (filter->failed != NULL && earlier->position < filter->failed->position &&
      cm_entries_share_run(earlier, filter->failed)) {
    return false;
  }
  if (filter->wants_close ? !is_close(filter->write, earlier) : earlier->is_loosely_taken) return false;
  const cm_ledger *ledger = filter->ledger;
  /* After a write that failed, the handler's was its fallback. */
  if (filter->failed == NULL &&
      cm_write_sets_right(&ledger->book, &ledger->finder.habits, filter->write, earlier))
    return false;
  return !is_alike_permitted(ledger, filter->write, earlier, CM_PERMIT_REPEAT);
}

/* One run that made both took them for two, whichever came first. */
static bool counts_as_holder(const void *context, const cm_entry *earlier) {
  const alike_filter *filter = context;
  return (filter->failed == NULL || !cm_entries_share_run(earlier, filter->failed)) &&
         !is_alike_permitted(filter->ledger, filter->write, earlier, CM_PERMIT_REPEAT);
}

static cm_ruling stop_as_alike(const cm_ledger *ledger, const cm_entry *write, const cm_entry *alike) {
  const cm_stop_reason reason = is_far_from_unknown(write, alike) ? CM_STOPS_AS_ALIKE_TO_UNKNOWN
                                : cm_entry_is_taken_back(alike)   ? CM_STOPS_AS_TAKEN_BACK
                                : alike->fallback != NULL         ? CM_STOPS_AS_FALLEN_BACK
                                                                  : CM_STOPS_AS_ALIKE;
  cm_ruling stop = stop_for(reason, alike);
  const bool offers_tool = reason == CM_STOPS_AS_ALIKE_TO_UNKNOWN ||
                           (reason == CM_STOPS_AS_ALIKE && alike->write.state == CM_WRITE_DONE);
  stop.offers_likeness = offers_tool && cm_likeness_is_needed(&ledger->book, alike);
  return stop;
}

/* Failing as before leads the program to its fallback, which is then skipped. */
static bool can_fail_as_before(const cm_ledger *ledger, const cm_entry *alike) {
  return alike->fallback != NULL && alike->write.reply.length > 0 &&
         cm_text_contains(ledger->source, alike->fallback->tool->id);
}

static cm_ruling skip_as_alike(const cm_ledger *ledger, const cm_entry *write, const cm_entry *alike) {
  if (can_fail_as_before(ledger, alike)) return answer_as(CM_LEDGER_THROW, alike, CM_TAKES_NOTHING);
  if (alike->fallback != NULL) return answer_as(CM_LEDGER_SKIP, alike->fallback, CM_TAKES_ACCOUNT);
  return answer_as(CM_LEDGER_SKIP, alike, is_close(write, alike) ? CM_TAKES_ACCOUNT : CM_TAKES_LOOSELY);
}

static cm_ruling judge_alike(const cm_ledger *ledger, const cm_entry *write, const cm_entry *alike) {
  const cm_coverage coverage =
      cm_bulk_is_one_thing(&ledger->book, write, alike) ? (cm_coverage){0} : cm_bulk_coverage(ledger, write);
  const bool is_partial = cm_coverage_is_partial(coverage) && !can_fail_as_before(ledger, alike);
  const bool has_only_new =
      coverage.items[CM_ITEM_NEW] > 0 && coverage.items[CM_ITEM_NEW] == write->items.count;
  const cm_permission *of_items =
      is_partial || has_only_new
          ? permission_for(ledger,
                           cm_likeness_of_bulk(is_partial ? CM_LIKE_SOME_ITEMS : CM_LIKE_NO_ITEMS, write))
          : NULL;
  if (of_items != NULL) return of_items->permit == CM_PERMIT_SKIP ? skip_as_alike(ledger, write, alike) : NEW;
  /* Whoever skips a tool has not thereby given up the items that are not done. */
  if (is_partial || (has_only_new && write->tool->has_skipped_items && !can_fail_as_before(ledger, alike))) {
    return stop_with_likeness(is_partial ? CM_STOPS_AS_PARTLY_DONE : CM_STOPS_AS_OTHER_ITEMS, alike);
  }
  return is_alike_permitted(ledger, write, alike, CM_PERMIT_SKIP) ? skip_as_alike(ledger, write, alike)
                                                                  : stop_as_alike(ledger, write, alike);
}

static const cm_entry *find_alike(cm_ledger *ledger, const cm_entry *write, const cm_entry *failed) {
  alike_filter filter = {ledger, write, failed, false};
  if (failed != NULL && failed->fallback != NULL && counts_as_alike(&filter, failed)) return failed;
  cm_alike_search search = {&ledger->book,  &ledger->finder,    write,
                            failed == NULL, ++ledger->searches, {counts_as_alike, &filter}};
  filter.wants_close = true;
  const cm_entry *alike = cm_alike_find(&search);
  if (alike != NULL) return alike;
  filter.wants_close = false;
  search.visit = ++ledger->searches;
  alike = cm_alike_find(&search);
  const bool is_repeated = is_permitted(ledger, write, CM_PERMIT_REPEAT);
  if (alike == NULL && !is_repeated && (failed == NULL || failed->fallback == NULL))
    alike = cm_fallbacks_find_other_way(&ledger->book, write, failed == NULL);
  if (alike != NULL && counts_as_alike(&filter, alike)) return alike;
  const cm_entry_filter holders = {counts_as_holder, &filter};
  alike = cm_bulk_find(&ledger->book, write, holders);
  return alike == NULL && !is_repeated && failed == NULL ? cm_dropped_find(&ledger->book, write, holders)
                                                         : alike;
}

static cm_ruling judge_against_earlier(cm_ledger *ledger, const cm_entry *write, const cm_entry *failed) {
  const cm_entry *alike = find_alike(ledger, write, failed);
  return alike != NULL ? judge_alike(ledger, write, alike) : NEW;
}

/* A write that does not run keeps the twins, since its stop must offer the names that it was judged by. */
static cm_ruling judge_by_twins(cm_ledger *ledger, cm_entry *write) {
  cm_entry swapped = *write;
  if (!cm_twins_swap(&ledger->twins, &ledger->book, &swapped, &ledger->scratch)) return NEW;
  const cm_ruling ruling = judge_against_earlier(ledger, &swapped, NULL);
  if (ruling.action != CM_LEDGER_RUN) *write = swapped;
  return ruling;
}

/* It is not the same as a write in doubt, but may be meant to take the place of one. */
static cm_ruling judge_against_doubts(const cm_ledger *ledger, const cm_entry *write) {
  const bool is_repeated = is_permitted(ledger, write, CM_PERMIT_REPEAT);
  const cm_entry *replaced = is_repeated ? NULL : cm_fallbacks_find_replaced(ledger, &ledger->doubts, write);
  if (replaced != NULL) return stop_for(CM_STOPS_AS_FALLBACK, replaced);
  const cm_entry *first_try = cm_redrawn_find(&ledger->doubts, &ledger->finder, write);
  /* A tool's name that is about its earlier writes does not cover what has gone wrong since. */
  if (first_try == NULL || (is_repeated && write->tool->earlier.all == 0)) return NEW;
  const cm_permission *permission =
      permission_for(ledger, cm_likeness_of(CM_LIKE_FIRST_TRIES, write, first_try));
  if (permission != NULL && permission->permit == CM_PERMIT_REPEAT) return NEW;
  /* The next run will come to that write too, so it is enough to decide on it. */
  if (!first_try->is_own) return stop_for(CM_STOPS_AS_FALLBACK, first_try);
  const bool is_unknown = first_try->write.state == CM_WRITE_UNKNOWN;
  return stop_with_likeness(is_unknown ? CM_STOPS_AS_ALIKE_TO_UNKNOWN : CM_STOPS_AS_ALIKE, first_try);
}

cm_likeness cm_judge_likeness(cm_stop_reason reason, const cm_entry *write, const cm_entry *earlier) {
  /* A rerun's two writes count as equal, whatever is still known of the first. */
  if (reason == CM_STOPS_AS_RERUN) return cm_likeness_of(CM_LIKE_MADE_TRIES, write, write);
  if (reason == CM_STOPS_AS_OVERTAKEN) return cm_likeness_of(CM_LIKE_OVERTAKEN, write, write);
  if (reason == CM_STOPS_AS_PARTLY_DONE) return cm_likeness_of_bulk(CM_LIKE_SOME_ITEMS, write);
  if (reason == CM_STOPS_AS_OTHER_ITEMS) return cm_likeness_of_bulk(CM_LIKE_NO_ITEMS, write);
  if (reason == CM_STOPS_AS_MISREAD) return cm_likeness_of(CM_LIKE_MADE_TRIES, write, earlier);
  const bool is_for_tool = is_simply_done(earlier) && !earlier->is_own && reason != CM_STOPS_AS_UNANSWERED;
  return cm_likeness_of(is_for_tool ? CM_LIKE_DONE_WRITES : CM_LIKE_THIS_WRITE, write, earlier);
}

static cm_ruling answer_as_made(const cm_entry *made, bool is_listed) {
  /* To take it loosely gets the skip its warning. */
  cm_ruling answer = answer_as(made->is_under_way ? CM_LEDGER_THROW : CM_LEDGER_SKIP, made,
                               is_listed ? CM_TAKES_LOOSELY : CM_TAKES_NOTHING);
  answer.is_listed = is_listed;
  return answer;
}

static cm_ruling judge_against_rerun_alike(const cm_ledger *ledger, const cm_entry *write) {
  const cm_entry *alike = cm_reruns_find_alike(ledger, write);
  if (alike == NULL) return NEW;
  const cm_permission *permission = cm_ledger_permission(ledger, alike);
  if (permission == NULL) return stop_for(CM_STOPS_AS_ALIKE, alike);
  return permission->permit == CM_PERMIT_SKIP ? answer_as_made(alike, true) : NEW;
}

/* It may be a second try at a write that this run has made or skipped. */
static cm_ruling judge_against_made(const cm_ledger *ledger, const cm_entry *write) {
  bool is_misread = false;
  const cm_entry *earlier = cm_unanswered_find(ledger, write, &is_misread);
  const cm_stop_reason reason = earlier == NULL ? CM_STOPS_AS_RERUN
                                : is_misread    ? CM_STOPS_AS_MISREAD
                                                : CM_STOPS_AS_UNANSWERED;
  if (earlier == NULL) earlier = cm_reruns_find_same(ledger, write);
  if (earlier == NULL) return judge_against_rerun_alike(ledger, write);
  const cm_permission *permission = permission_for(ledger, cm_judge_likeness(reason, write, earlier));
  if (permission != NULL && permission->permit == CM_PERMIT_REPEAT) return NEW;
  /* To throw again hides nothing, so that needs no decision. A write that differs may be the next item. */
  const bool is_same = reason == CM_STOPS_AS_RERUN
                           ? !cm_fields_name_by_try(&write->fields)
                           : (write->tool == earlier->tool && write->fields.hash == earlier->fields.hash);
  const bool is_covered =
      is_same && (earlier->write.reply_is_error || is_permitted(ledger, write, CM_PERMIT_SKIP));
  if (permission == NULL && !is_covered) {
    return stop_with_likeness(reason, earlier);
  }
  return answer_as_made(earlier, reason != CM_STOPS_AS_UNANSWERED);
}

/* To skip it unasked may lose a write that the program means to make several times. */
static cm_ruling judge_same_as_overtaken(const cm_ledger *ledger, const cm_entry *write,
                                         const cm_entry *made) {
  const cm_permission *permission =
      permission_for(ledger, cm_judge_likeness(CM_STOPS_AS_OVERTAKEN, write, made));
  if (permission != NULL) return permission->permit == CM_PERMIT_REPEAT ? NEW : answer_as_made(made, true);
  return stop_with_likeness(CM_STOPS_AS_OVERTAKEN, made);
}

cm_ruling cm_judge(cm_ledger *ledger, cm_entry *write) {
  const cm_entry *same = cm_book_find_same(&ledger->book, CM_RANK_RETRIED_DONE, CM_RANK_UNKNOWN, write);
  if (same == NULL) same = find_same_in_doubt(ledger, write);
  if (same == NULL) same = cm_book_find_same(&ledger->book, CM_RANK_TAKEN_BACK, CM_RANK_TAKEN_BACK, write);
  if (same != NULL && cm_entry_is_taken_back(same)) return judge_same_as_taken_back(ledger, same);
  if (same != NULL && same->write.state == CM_WRITE_UNKNOWN)
    return judge_same_as_unknown(ledger, &write->write, same);
  if (same != NULL)
    return same->is_own ? judge_same_as_overtaken(ledger, write, same) : judge_same_as_done(ledger, same);

  const cm_entry *failed = cm_book_find_same(&ledger->book, CM_RANK_FAILED, CM_RANK_FAILED, write);
  const cm_ruling by_twins = failed == NULL ? judge_by_twins(ledger, write) : NEW;
  if (by_twins.action != CM_LEDGER_RUN) return by_twins;
  const cm_ruling as_alike = judge_against_earlier(ledger, write, failed);
  if (as_alike.action != CM_LEDGER_RUN) return as_alike;
  const cm_ruling in_place = judge_against_doubts(ledger, write);
  if (in_place.action == CM_LEDGER_STOP) return in_place;
  const cm_ruling second_try = judge_against_made(ledger, write);
  if (second_try.action != CM_LEDGER_RUN) return second_try;
  if (failed == NULL) return NEW;
  return (cm_ruling){.action = CM_LEDGER_RUN,
                     .earlier = failed,
                     .taking = CM_TAKES_WHOLLY,
                     .is_earlier = failed->write.state != CM_WRITE_REFUSED};
}
