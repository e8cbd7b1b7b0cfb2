/* What the ledger says. A model that sees nothing but a stop's message must be able to go on in one call, so
 * the message shows both writes and each input that goes on, whole. */
#include "base/stops.h"
#include "bulk.h"

#define MAX_NAMED_CALLS 40
#define MAX_ITEM_BYTES 80

typedef struct wording {
  const char *what;
  const char *skip_if;
  const char *repeat_if;
} wording;

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long sentences take two lines */
static const wording WORDINGS[] = {
    [CM_STOPS_AS_SAME] =
        {"an earlier run that did not finish has the same write.",
         "To finish that work (writes already made give their recorded replies, the rest run)",
         "Only if the user wants it all done a second time"},
    [CM_STOPS_AS_ALIKE] = {"it differs from an earlier write, but may do the same thing again.",
                           "If the earlier write already covers it (such writes are not made, the rest run)",
                           "Only if both writes are wanted"},
    [CM_STOPS_AS_ALIKE_TO_UNKNOWN] =
        {"it differs from an earlier write, but may do the same thing again, if that one took effect.",
         "If the earlier write took effect and covers it (such writes are not made, the rest run)",
         "Only if this write is still wanted"},
    [CM_STOPS_AS_FALLEN_BACK] = {"it failed before, and another write was made in its place.",
                                 "If that other write covers it (this one is not made, the rest run)",
                                 "Only if both writes are wanted"},
    [CM_STOPS_AS_FALLBACK] =
        {"it looks like a fallback for a write that may have taken effect. Find out with a "
         "read whether that one did.",
         "If it did (it counts as done, the rest run)", "If it did not (it is made again)"},
    [CM_STOPS_AS_UNANSWERED] = {"it may be a second try or a fallback for a write that was made, but whose "
                                "reply the program did not get.",
                                "If the earlier write covers it (it is not made, the rest run)",
                                "Only if both writes are wanted"},
    [CM_STOPS_AS_MISREAD] = {"it may be a second try or a fallback for a write that was made, but whose "
                             "reply lacks what the program looks for. Mend how the program reads that reply.",
                             "If the earlier write covers it (such writes are not made, the rest run)",
                             "Only if both writes are wanted"},
    [CM_STOPS_AS_OVERTAKEN] = {"the program has made it already, and a timer fired meanwhile, so it may be "
                               "trying again after a timeout of its own.",
                               "If once is enough (it is not made again, the rest run)",
                               "If the program means to make it several times"},
    [CM_STOPS_AS_RERUN] =
        {"the program has made it already, and has come back to it because a later call failed.",
         "If once is enough (it is not made again, the rest run)", "Only if each try needs it made again"},
    [CM_STOPS_AS_PARTLY_DONE] = {"earlier writes cover some of its items, but not all.",
                                 "Only if none of its items is still wanted (it is not made, the rest run)",
                                 "Only if all are wanted, those that are done a second time"},
    [CM_STOPS_AS_OTHER_ITEMS] =
        {"it is like an earlier write, but none of those has any of its items.",
         "Only if they are done under other names (such writes are not made, the rest run)",
         "If they are still to be done (such writes are made)"},
    [CM_STOPS_AS_TAKEN_BACK] =
        {"an earlier run made it, and then a write that may have taken it back.",
         "If it still stands, or has served its purpose (it is not made again, the rest run)",
         "If it was taken back and is needed again (it is made, as are others that were taken back)"},
    [CM_STOPS_AS_CLOSING] =
        {"an earlier run made the same one, but that did not cover some writes which now come before it.",
         "If once was enough (it is not made again, the rest run)",
         "If it has to act on the new writes too, as a submit or commit does"},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static void add_call(cm_buffer *out, const cm_write *write) {
  cm_json_add_call(out, write->tool, write->arguments, CM_MAX_SHOWN_BYTES);
}

static void add_earlier(cm_buffer *out, const char *label, const cm_entry *earlier) {
  const cm_write_state state = earlier->write.state;
  cm_buffer_add_string(out, label);
  add_call(out, &earlier->write);
  cm_buffer_add_string(out, earlier->is_under_way       ? ", under way"
                            : state == CM_WRITE_DONE    ? ", done"
                            : state == CM_WRITE_UNKNOWN ? ", outcome unknown"
                                                        : ", failed");
  cm_buffer_add_string(out, ", callId ");
  cm_buffer_add(out, earlier->write.call_id);
}

static void add_reply(cm_buffer *out, cm_text reply) {
  cm_buffer_add_string(out, "\nIts reply: ");
  cm_json_add_shortened(out, reply.length > 0 ? reply : cm_text_of("undefined"), CM_MAX_SHOWN_BYTES);
}

static bool is_open(const cm_entry *entry) { return !entry->is_matched && cm_entry_may_stand(entry); }

/* A stop, and the ways on from it. */
typedef struct stop {
  const cm_ledger *ledger;
  cm_stop_reason reason;
  const cm_entry *earlier;
  const cm_offered_likeness *likeness;
  cm_text retry_of;      /* what reaches the writes of this run and of those that it retries. May be empty */
  cm_buffer names;       /* of the list that is being written */
  bool confirms_earlier; /* that input says that the unknown earlier write took effect */
} stop;

static void add_name(stop *found, cm_text name) {
  if (found->names.length > 0) cm_buffer_add_string(&found->names, ",");
  cm_buffer_add_quoted(&found->names, name);
}

/* The next input is to have it too. */
static bool still_holds(const stop *found, const cm_permission *given) {
  return given->permit == CM_PERMIT_SKIP || !cm_own_has_used_repeat(found->ledger, given->name);
}

static bool is_permitted(const stop *found, const cm_entry *entry) {
  /* Nobody has decided yet on what this run did. */
  const cm_permission *given = entry->is_own ? NULL : cm_ledger_permission(found->ledger, entry);
  return given != NULL && still_holds(found, given);
}

/* A tool's name would also decide on its unknown writes, which nobody has looked at. Then its calls are
 * named. */
static void add_names_like(stop *found, const cm_entry *entry) {
  const cm_ledger *ledger = found->ledger;
  bool by_call = entry->write.state == CM_WRITE_UNKNOWN ||
                 (found->reason == CM_STOPS_AS_CLOSING && entry->tool->has_unretried);
  for (uint32_t at = 0; at < ledger->earlier_count; at++) {
    const cm_entry *other = ledger->earlier[at];
    by_call |= other->tool == entry->tool && other->write.state == CM_WRITE_UNKNOWN;
  }
  add_name(found, by_call ? entry->write.call_id : entry->tool->id);
  for (uint32_t at = 0, named = 1; by_call && at < ledger->earlier_count && named < MAX_NAMED_CALLS; at++) {
    const cm_entry *other = ledger->earlier[at];
    const bool is_like = other->write.state == entry->write.state && entry->write.state != CM_WRITE_UNKNOWN &&
                         (other->fallback != NULL) == (entry->fallback != NULL) &&
                         cm_entry_is_taken_back(other) == cm_entry_is_taken_back(entry);
    if (other == entry || other->tool != entry->tool || !is_like || other->is_matched ||
        is_permitted(found, other))
      continue;
    add_name(found, other->write.call_id);
    named++;
  }
}

/* Whoever has seen a `release` has not thereby decided whether some other tool took a payment back. */
static bool is_undecided_taken_back(const stop *found, const cm_entry *entry) {
  const cm_entry *shown = found->earlier;
  if (!cm_entry_is_taken_back(entry) || entry->is_matched) return false;
  const bool is_as_shown =
      (entry->is_surely_taken_back && shown->is_surely_taken_back) ||
      (entry->tool == shown->tool && entry->taken_back_by->tool == shown->taken_back_by->tool);
  return is_as_shown && (entry == shown || !is_permitted(found, entry));
}

/* One rollback seldom comes alone. Tools are named only where the calls are too many. */
static void add_names_taken_back(stop *found) {
  const cm_ledger *ledger = found->ledger;
  uint32_t count = 0;
  for (uint32_t at = 0; at < ledger->earlier_count; at++)
    count += is_undecided_taken_back(found, ledger->earlier[at]);
  for (const cm_tool_facts *tool = ledger->tools; tool != NULL; tool = tool->next) {
    for (uint32_t at = 0; at < ledger->earlier_count; at++) {
      const cm_entry *entry = ledger->earlier[at];
      if (entry->tool != tool || !is_undecided_taken_back(found, entry)) continue;
      if (count <= MAX_NAMED_CALLS) {
        add_name(found, entry->write.call_id);
      } else {
        add_names_like(found, entry);
        break;
      }
    }
  }
}

/* Each tool of the run that `retryOf` does not reach. */
static void add_names_of_other_run(stop *found) {
  const cm_ledger *ledger = found->ledger;
  for (const cm_tool_facts *tool = ledger->tools; tool != NULL; tool = tool->next) {
    for (uint32_t at = 0; at < ledger->earlier_count; at++) {
      const cm_entry *entry = ledger->earlier[at];
      if (entry->tool != tool || !is_open(entry) || entry->write.is_retried || is_permitted(found, entry) ||
          !cm_entries_share_run(entry, found->earlier)) {
        continue;
      }
      add_name(found, tool->id);
      break;
    }
  }
}

/* The names that a choice adds to the list of its own permit. */
static void add_chosen_names(stop *found, cm_permit choice) {
  const cm_entry *earlier = found->earlier;
  const cm_text likeness = cm_text_of(found->likeness->of_pair.names[choice]);
  /* Otherwise the choice is about the unknown write, and not about the one that is like it. */
  const bool is_about_alike =
      found->reason == CM_STOPS_AS_ALIKE_TO_UNKNOWN &&
      (choice == CM_PERMIT_SKIP || found->confirms_earlier || is_permitted(found, earlier));
  if (found->reason == CM_STOPS_AS_TAKEN_BACK) {
    add_names_taken_back(found);
  } else if (likeness.length > 0 && (is_about_alike || found->reason != CM_STOPS_AS_ALIKE_TO_UNKNOWN)) {
    /* The next run may come to the unknown write itself. */
    if (is_about_alike && choice == CM_PERMIT_SKIP && !is_permitted(found, earlier))
      add_name(found, earlier->write.call_id);
    add_name(found, likeness);
    if (found->likeness->of_first_tries.names[choice][0] != '\0' && choice == CM_PERMIT_REPEAT)
      add_name(found, cm_text_of(found->likeness->of_first_tries.names[choice]));
  } else if (is_about_alike) {
    add_name(found, earlier->tool->id);
  } else {
    add_names_like(found, earlier);
  }
}

static void add_input(cm_buffer *out, stop *found, cm_permit choice) {
  const bool is_same = found->reason == CM_STOPS_AS_SAME;
  const bool takes_up_earlier = found->retry_of.length == 0 && !(is_same && choice == CM_PERMIT_REPEAT);
  const cm_text retry_of = takes_up_earlier ? found->earlier->write.run_id : found->retry_of;
  const char *separator = "{";
  if (retry_of.length > 0) {
    cm_buffer_add_string(out, "{\"retryOf\":");
    cm_buffer_add_quoted(out, retry_of);
    separator = ",";
  }
  for (cm_permit permit = CM_PERMIT_SKIP; permit <= CM_PERMIT_REPEAT; permit++) {
    found->names.length = 0;
    for (const cm_permission *given = found->ledger->permissions; given != NULL; given = given->next) {
      if (given->permit == permit && still_holds(found, given)) add_name(found, given->name);
    }
    if (permit == CM_PERMIT_SKIP && found->confirms_earlier) add_name(found, found->earlier->write.call_id);
    if (permit == choice && !is_same) add_chosen_names(found, choice);
    if (permit == choice && is_same && !takes_up_earlier) add_names_of_other_run(found);
    if (found->names.length == 0) continue;
    cm_buffer_add_string(out, separator);
    cm_buffer_add_string(out, permit == CM_PERMIT_SKIP ? "\"skip\":[" : "\"repeat\":[");
    cm_buffer_add(out, cm_buffer_text(&found->names));
    cm_buffer_add_string(out, "]");
    separator = ",";
  }
  cm_buffer_add_string(out, "}");
}

static void add_offer(cm_buffer *out, stop *found, const char *condition, cm_permit choice) {
  cm_buffer_add_string(out, "\n- ");
  cm_buffer_add_string(out, condition);
  cm_buffer_add_string(out, ": ");
  add_input(out, found, choice);
}

static void add_choice(cm_buffer *out, stop *found, cm_permit choice) {
  const wording *words = &WORDINGS[found->reason];
  if (choice == CM_PERMIT_SKIP) {
    add_offer(out, found, words->skip_if, choice);
  } else if (found->reason != CM_STOPS_AS_ALIKE_TO_UNKNOWN || is_permitted(found, found->earlier)) {
    add_offer(out, found, words->repeat_if, choice);
  } else {
    /* The program may yet come to the earlier write itself, so letting this one by must decide on that too.
     */
    found->confirms_earlier = true;
    add_offer(out, found, "If the earlier write took effect, and this one is wanted too", choice);
    found->confirms_earlier = false;
    add_offer(out, found, "Only if the earlier write did not take effect (both may then be made)", choice);
  }
}

/* Each would otherwise cost a turn of its own. */
static void add_other_unknown(cm_buffer *out, const stop *found) {
  const cm_ledger *ledger = found->ledger;
  for (uint32_t at = 0, named = 0; at < ledger->earlier_count && named < MAX_NAMED_CALLS; at++) {
    const cm_entry *entry = ledger->earlier[at];
    if (entry->write.state != CM_WRITE_UNKNOWN || !entry->write.is_retried || entry == found->earlier ||
        entry->is_matched || is_permitted(found, entry))
      continue;
    if (named++ == 0)
      cm_buffer_add_string(out,
                           "\nCheck these with a read too, and add each callId to `skip` if it took effect, "
                           "or else to `repeat`:");
    add_earlier(out, "\nAlso: ", entry);
  }
}

static void add_item(cm_buffer *out, const cm_field *item) {
  char digits[CM_NUMBER_BYTES];
  if (item->text.length > 0) {
    cm_buffer_add_quoted(out, cm_text_prefix(item->text, MAX_ITEM_BYTES));
  } else {
    cm_buffer_add(out, cm_leaf_text(item->leaf, digits));
  }
}

static void add_items(cm_buffer *out, const cm_ledger *ledger, const cm_entry *write) {
  static const char *const LABELS[] = {[CM_ITEM_DONE] = "\nDone (",
                                       [CM_ITEM_UNKNOWN] = "\nOutcome unknown, so check with a read (",
                                       [CM_ITEM_NEW] = "\nNot done ("};
  const cm_coverage coverage = cm_bulk_coverage(ledger, write);
  for (cm_item_state state = 0; state < CM_ITEM_STATES; state++) {
    if (coverage.items[state] == 0) continue;
    cm_buffer_add_string(out, LABELS[state]);
    cm_buffer_add_integer(out, coverage.items[state]);
    for (size_t at = 0, named = 0; at < write->items.count && named < MAX_NAMED_CALLS; at++) {
      if (cm_bulk_state_of(ledger, write, &write->items.of[at]) != state) continue;
      cm_buffer_add_string(out, named++ == 0 ? "): " : ", ");
      add_item(out, &write->items.of[at]);
    }
    if (coverage.items[state] > MAX_NAMED_CALLS) cm_buffer_add_string(out, ", ...");
  }
}

/* Its name keeps what is left from stopping for what it shares with the earlier writes, such as an account.
 */
static void add_way_to_rest(cm_buffer *out, stop *found, const cm_entry *write) {
  const cm_offered_likeness *whole = found->likeness;
  const cm_offered_likeness rest = {.of_pair = cm_likeness_of_bulk(CM_LIKE_NO_ITEMS, write)};
  add_items(out, found->ledger, write);
  cm_buffer_add_string(
      out, "\nTo do the rest, take the items that are done out of the code, and add to the input: ");
  found->likeness = &rest;
  add_input(out, found, CM_PERMIT_REPEAT);
  found->likeness = whole;
}

static void set_error(cm_ledger *ledger, const char *name, cm_buffer *message, cm_text tool) {
  cm_add_refusal(&ledger->reply, name, tool, cm_buffer_text(message));
  ledger->reply.failed |= message->failed;
  cm_buffer_clear(message);
}

void cm_errors_add_stop(cm_ledger *ledger, cm_stop_reason reason, const cm_entry *write,
                        const cm_entry *earlier, const cm_offered_likeness *likeness) {
  stop found = {ledger,
                reason,
                earlier,
                likeness,
                ledger->has_started_write ? ledger->run_id : ledger->retried_run_id,
                {.allocator = ledger->allocator},
                false};
  cm_buffer message = {.allocator = ledger->allocator};
  cm_buffer_add_string(&message, "The run stopped before this write, which was not made: ");
  cm_buffer_add_string(&message, WORDINGS[reason].what);
  cm_buffer_add_string(&message, "\nThis write: ");
  add_call(&message, &write->write);
  add_earlier(&message, "\nEarlier: ", earlier);
  if (earlier->fallback != NULL) add_earlier(&message, "\nIn its place: ", earlier->fallback);
  if (reason == CM_STOPS_AS_TAKEN_BACK) add_earlier(&message, "\nAfter it: ", earlier->taken_back_by);
  if (reason == CM_STOPS_AS_MISREAD) add_reply(&message, earlier->write.reply);
  if (reason == CM_STOPS_AS_PARTLY_DONE) add_way_to_rest(&message, &found, write);
  cm_buffer_add_string(&message, reason == CM_STOPS_AS_MISREAD       ? "\nSend the mended code"
                                 : reason == CM_STOPS_AS_PARTLY_DONE ? "\nOr send the same code again"
                                                                     : "\nSend the same code again");
  cm_buffer_add_string(&message, ", with one of these added to the input:");
  const bool repeats_first = (reason == CM_STOPS_AS_TAKEN_BACK && earlier->is_surely_taken_back) ||
                             reason == CM_STOPS_AS_OTHER_ITEMS ||
                             (reason == CM_STOPS_AS_CLOSING && earlier->tool->name.closes);
  add_choice(&message, &found, repeats_first ? CM_PERMIT_REPEAT : CM_PERMIT_SKIP);
  add_choice(&message, &found, repeats_first ? CM_PERMIT_SKIP : CM_PERMIT_REPEAT);
  if (likeness->of_pair.names[CM_PERMIT_SKIP][0] != '\0' && reason != CM_STOPS_AS_RERUN)
    cm_buffer_add_string(
        &message, "\nAn `alike-` name covers only writes that differ from an earlier one as this one does.");
  if (reason != CM_STOPS_AS_SAME) add_other_unknown(&message, &found);
  message.failed |= found.names.failed;
  cm_buffer_clear(&found.names);
  set_error(ledger, "RepeatError", &message, write->write.tool);
}

void cm_errors_add_unknown(cm_ledger *ledger, const cm_entry *earlier) {
  cm_buffer message = {.allocator = ledger->allocator};
  add_call(&message, &earlier->write);
  cm_buffer_add_string(&message, earlier->is_under_way ? " is still under way" : " was started before");
  cm_buffer_add_string(
      &message,
      " and may have taken effect, so it was not made again. Find out with a read. Then send the "
      "code with retryOf and, if it took effect, \"skip\":[");
  cm_buffer_add_quoted(&message, earlier->write.call_id);
  cm_buffer_add_string(&message, "], or if it did not, \"repeat\":[");
  cm_buffer_add_quoted(&message, earlier->write.call_id);
  cm_buffer_add_string(&message, "].");
  set_error(ledger, "UnknownOutcomeError", &message, earlier->write.tool);
}
