#include "messages.h"

bool cm_messages_add(cm_messages *messages, const cm_allocator *allocator, const cm_message *message) {
  cm_message *items =
      cm_grow(allocator, messages->items, messages->count, &messages->capacity, sizeof *items);
  if (items == NULL) return false;
  messages->items = items;
  cm_message copy = {.kind = message->kind, .at_ms = message->at_ms};
  if (!cm_own(allocator, cm_owned_text(message->name), &copy.name) ||
      !cm_own(allocator, cm_owned_text(message->json), &copy.json)) {
    cm_disown(allocator, &copy.name);
    return false;
  }
  items[messages->count++] = copy;
  return true;
}

void cm_messages_clear(cm_messages *messages, const cm_allocator *allocator) {
  for (uint32_t at = 0; at < messages->count; at++) {
    cm_disown(allocator, &messages->items[at].name);
    cm_disown(allocator, &messages->items[at].json);
  }
  cm_release(allocator, messages->items);
  *messages = (cm_messages){.items = NULL};
}
