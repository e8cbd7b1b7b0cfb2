// Real text and a stand-in's, at the bounds of memory. test/plans/ has whole programs.
#include "support.h"

extern "C" {
#include "plan/provenance.h"
}

namespace cm_test {
namespace {

constexpr std::string_view kCut = R"({"id":"number"})";

// Whether the preview may send `arguments` to a tool.
bool IsReal(std::string_view arguments, size_t max_bytes = 1 << 20,
            const cm_allocator *allocator = &cm_system_allocator) {
  cm_provenance *provenance =
      cm_provenance_new(allocator, max_bytes, Text("get({ id: note.number, by: 'in' })"));
  if (provenance == nullptr) return false;
  cm_provenance_add_real(provenance, Text(R"([{"id":"cus-3","total":42}])"));
  cm_provenance_add_stand_in(provenance, Text("{{stand_in_3.number}}"));
  const bool is_real = cm_provenance_is_real(provenance, Text(arguments));
  cm_provenance_free(provenance);
  return is_real;
}

TEST(Provenance, AccountsForLiteralsRepliesAndWhatIsMadeOfTheirWords) {
  for (const char *real : {R"({"id":"cus-3"})", R"({"by":"in"})", R"({"id":"note/42"})", R"({"number":7})",
                           R"(["2026-01-31T10:00:00.000Z",""])"})
    EXPECT_TRUE(IsReal(real)) << real;
  for (const char *made : {kCut.data(), R"(["3"])", R"(["}}"])", R"(["."])", R"(["e3tz"])", R"({"e3tz":1})"})
    EXPECT_FALSE(IsReal(made)) << made;
}

TEST(Provenance, NeverTakesAStandInForRealWhenMemoryIsShort) {
  for (size_t max_bytes = 0; max_bytes < 2048; max_bytes += 32) EXPECT_FALSE(IsReal(kCut, max_bytes));
  EXPECT_GT(FailEachAllocation(
                [](FailingAllocator &allocator) { EXPECT_FALSE(IsReal(kCut, 1 << 20, allocator.get())); }),
            3U);
}

}  // namespace
}  // namespace cm_test
