#include "base/table.h"

#include "support.h"

namespace cm_test {
namespace {

TEST(Table, GivesNoRecordThatItHadNoRoomToKeep) {
  const size_t failures = FailEachAllocation([](FailingAllocator &allocator) {
    cm_pool pool;
    cm_pool_init(&pool, allocator.get());
    cm_table table{.pool = &pool};
    for (uint64_t key = 0; key < 100; key++) {
      const void *record = cm_table_ensure(&table, key, sizeof key);
      EXPECT_EQ(cm_table_get(&table, key), record);
    }
    EXPECT_EQ(pool.failed, allocator.has_failed());
    cm_table_clear(&table);
    cm_arena_clear(&pool.arena);
  });
  EXPECT_GT(failures, 4U);
}

}  // namespace
}  // namespace cm_test
