// What the output must be is held against the full parser in test/prepare/plain/.
#include "../../csrc/prepare/prepare.h"

#include <optional>
#include <vector>

#include "support.h"

namespace cm_test {
namespace {

struct Prepared {
  std::u16string code;
  std::string facts;
};

std::optional<Prepared> Prepare(std::u16string_view text,
                                const cm_allocator *allocator = &cm_system_allocator) {
  // Of the exact size, so that a read past the end is noticed.
  const std::vector<uint16_t> units(text.begin(), text.end());
  Buffer code(allocator);
  Buffer facts(allocator);
  if (!cm_prepare_plain({units.data(), units.size()}, code.get(), facts.get())) return std::nullopt;
  return Prepared{{reinterpret_cast<const char16_t *>(code.get()->data), code.get()->length / 2},
                  facts.str()};
}

std::u16string Repeat(std::u16string_view part, size_t count) {
  std::u16string text;
  while (count-- > 0) text += part;
  return text;
}

TEST(Prepare, ErasesTypesAndReportsToolsAndMovedColumns) {
  const auto prepared = Prepare(u"let a: T\nreturn (b): U => external_get('\u00e9')");
  ASSERT_TRUE(prepared);
  EXPECT_EQ(prepared->code, u"(async function(){let a   ;\nreturn (b     )=> external_get('\u00e9')\n})");
  EXPECT_EQ(prepared->facts, R"({"names":["external_get"],"shifts":[[1,10,-1],[2,18,-1]]})");
}

TEST(Prepare, DeclinesEveryCutOfAProgramThatEndsInItsReturn) {
  const std::u16string head =
      u"/* a */ const a = `b${'c\\n'}` + /[d]\\//g + 1.5e3 // e\nlet f = <T>(g?: T[]) => g\n";
  for (size_t length = 0; length <= head.size(); length++)
    EXPECT_FALSE(Prepare(head.substr(0, length))) << length;
  EXPECT_TRUE(Prepare(head + u"return f"));
}

TEST(Prepare, DeclinesDeepNestingOfEveryKind) {
  for (const auto *opener : {u"(", u"[", u"!", u"a=", u"a=>", u"`${", u"a?b:", u"f(", u"({a:", u"f<", u"(a=",
                             u"([", u"a as(", u"({a(){return ", u"function(){"}) {
    EXPECT_FALSE(Prepare(u"return " + Repeat(opener, 5000)));
  }
  for (const auto *opener :
       {u"if(a)", u"if(a){", u"function f(){", u"for(;;)", u"try{", u"switch(a){case 1:"}) {
    EXPECT_FALSE(Prepare(Repeat(opener, 3000)));
  }
}

// Trying both readings at each level would never finish.
TEST(Prepare, GivesUpOnTextThatItWouldReadAgainAndAgain) {
  EXPECT_TRUE(Prepare(u"return " + Repeat(u"(a=", 2) + u"1" + Repeat(u")", 2)));
  EXPECT_FALSE(Prepare(u"return " + Repeat(u"(a=", 60) + u"1" + Repeat(u")", 60)));
}

TEST(Prepare, DeclinesWhenMemoryRunsOut) {
  const std::u16string program = Repeat(u"f(external_a as T)\n", 300) + u"return 1";
  const size_t failures = FailEachAllocation([&](FailingAllocator &allocator) {
    const bool prepared = Prepare(program, allocator.get()).has_value();
    EXPECT_EQ(prepared, !allocator.has_failed());
  });
  EXPECT_GT(failures, 2U);
}

}  // namespace
}  // namespace cm_test
