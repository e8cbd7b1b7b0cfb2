#include "heap.h"

static bool precedes(cm_ranked a, cm_ranked b) { return a.rank != b.rank ? a.rank < b.rank : a.id < b.id; }

bool cm_heap_push(cm_heap *heap, const cm_allocator *allocator, cm_ranked item) {
  cm_ranked *items = cm_grow(allocator, heap->items, heap->count, &heap->capacity, sizeof item);
  if (items == NULL) return false;
  heap->items = items;
  uint32_t at = heap->count++;
  for (; at > 0 && precedes(item, items[(at - 1) / 2]); at = (at - 1) / 2) items[at] = items[(at - 1) / 2];
  items[at] = item;
  return true;
}

cm_ranked cm_heap_pop(cm_heap *heap) {
  cm_ranked *items = heap->items;
  const cm_ranked least = items[0];
  const cm_ranked last = items[--heap->count];
  uint32_t at = 0;
  for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
    if (child + 1 < heap->count && precedes(items[child + 1], items[child])) child++;
    if (!precedes(items[child], last)) break;
    items[at] = items[child];
  }
  items[at] = last;
  return least;
}
