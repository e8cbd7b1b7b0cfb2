// The catalog, the names that it suggests and the frame codec.
#include <array>

#include "catalog/nearest.h"
#include "run_support.h"

namespace cm_test {
namespace {

std::string ProblemWith(std::string_view description) {
  Buffer problem;
  cm_catalog *catalog = nullptr;
  EXPECT_EQ(cm_catalog_new(&cm_system_allocator, Text(description), &kEngine, &catalog, problem.get()),
            CM_INVALID);
  return problem.str();
}

TEST(Catalog, NamesTheCulprit) {
  EXPECT_TRUE(
      Holds(ProblemWith(R"([{"id":"a-b","name":"x"},{"id":"a.b","name":"x"}])"), {"\"a-b\" and \"a.b\""}));
  EXPECT_TRUE(
      Holds(ProblemWith(R"([{"id":"a","name":"a","input":{}},{"id":"b","name":"b","output":{"type":7}}])"),
            {"Tool \"b\" has a broken output schema"}));
  EXPECT_TRUE(Holds(ProblemWith(R"([{"id":"a"}])"), {"an id and a name"}));
}

TEST(Catalog, FindsExactNamesAndSuggestsNearOnes) {
  const size_t failed = FailEachAllocation([](FailingAllocator &allocator) {
    Buffer problem(allocator.get());
    cm_catalog *catalog = nullptr;
    const cm_status status = cm_catalog_new(allocator.get(), Text(kTools), &kEngine, &catalog, problem.get());
    if (status != CM_OK) {
      EXPECT_TRUE(status == CM_NOMEM && allocator.has_failed());
      return;
    }
    for (uint32_t index = 0; index < cm_catalog_size(catalog); index++) {
      EXPECT_EQ(cm_catalog_find(catalog, cm_catalog_tool(catalog, index)->name), index);
    }
    for (const char *name : {"", "echo", "external_Echo", "__proto__"}) {
      EXPECT_EQ(cm_catalog_find(catalog, Text(name)), CM_NO_TOOL);
    }
    for (const char *name :
         {"list_items", "tools.listItems", "external_lsit_items", "external_list", "getListItems"}) {
      EXPECT_EQ(cm_nearest_tool(catalog, Text(name)), 1U) << name;
    }
    for (const char *name : {"", "x", "total", "external_"})
      EXPECT_EQ(cm_nearest_tool(catalog, Text(name)), CM_NO_TOOL);
    cm_catalog_free(catalog);
  });
  EXPECT_GT(failed, 5U);
}

TEST(Frame, JoinsOnlyTheSmallCallsOfOneRunThatFollowEachOther) {
  const std::string large(CM_PREVIEW_BYTES + 1, '1');
  for (const cm_frame &other :
       {cm_frame{CM_FRAME_GATE_CALL, 8, 1, 0, Text("1")}, cm_frame{CM_FRAME_GATE_CALL, 7, 1, 0, Text(large)},
        cm_frame{CM_FRAME_GATE_CALL, 7, 1, CM_NO_TOOL, Text("nothing")},
        cm_frame{CM_FRAME_GUEST_LOG, 7, 1, 0, Text("1")}}) {
    const cm_frame second{CM_FRAME_GATE_CALL, 7, 2, 5 | CM_RAW, Text("\"1 2 \"")};
    std::string bytes;
    for (const cm_frame &frame : {second, other, second}) {
      std::array<char, CM_FRAME_HEADER_BYTES> header{};
      cm_frame_write_header(&frame, header.data());
      bytes += std::string(header.data(), header.size()) + String(frame.text);
    }
    cm_frame frame{CM_FRAME_GATE_CALL, 7, 1, 0, Text("{}")};
    cm_text input = Text(bytes);
    Buffer joined;
    cm_frame_join_calls(&frame, &input, joined.get());
    ASSERT_EQ(frame.type, CM_FRAME_GATE_CALLS);
    EXPECT_EQ(input.length, bytes.size() - CM_FRAME_HEADER_BYTES - second.text.length);
    std::vector<std::tuple<uint32_t, uint32_t, std::string>> calls;
    for (cm_frame call{}; cm_frame_take_call(&frame.text, &call);)
      calls.emplace_back(call.id, call.detail, String(call.text));
    EXPECT_EQ(calls, (decltype(calls){{1, 0, "{}"}, {2, second.detail, String(second.text)}}));
  }
  cm_text cut = Text("1 0 3 {}");
  cm_frame call{};
  EXPECT_FALSE(cm_frame_take_call(&cut, &call));
}

TEST(Frame, IsReadOnlyOnceWhole) {
  const cm_frame sent{CM_NOTICE_CALL, 0xFFFFFFFE, 300, 70000, Text("abc")};
  std::array<char, CM_FRAME_HEADER_BYTES> header{};
  cm_frame_write_header(&sent, header.data());
  const std::string bytes = std::string(header.data(), header.size()) + "abcZ";
  cm_frame read{};
  for (size_t length = 0; length < bytes.size() - 1; length++) {
    cm_text part{bytes.data(), length};
    EXPECT_FALSE(cm_frame_read(&part, &read));
    EXPECT_EQ(part.length, length);
  }
  cm_text all = Text(bytes);
  ASSERT_TRUE(cm_frame_read(&all, &read));
  EXPECT_EQ(std::tuple(read.type, read.run, read.id, read.detail, String(read.text), String(all)),
            std::tuple(sent.type, sent.run, sent.id, sent.detail, "abc", "Z"));
}

}  // namespace
}  // namespace cm_test
