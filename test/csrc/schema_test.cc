// Memory, stack and interruption. test/core/schema/ covers verdicts and messages.
#include "schema/schema.h"

#include <pthread.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "support.h"

namespace cm_test {
namespace {

// Its patterns are plain text to search for. "(" does not compile, and "stop" is interrupted.
struct Engine {
  static cm_match Match(void *, cm_text pattern, cm_text subject) {
    if (String(pattern) == "(") return CM_MATCH_BAD_PATTERN;
    if (subject.data == nullptr) return CM_MATCH_YES;
    if (String(pattern) == "stop") return CM_MATCH_STOPPED;
    return String(subject).find(String(pattern)) != std::string::npos ? CM_MATCH_YES : CM_MATCH_NO;
  }
  static bool ShouldStop(void *context) {
    auto *self = static_cast<Engine *>(context);
    return ++self->polls >= self->stopping_poll;
  }

  size_t polls = 0;
  size_t stopping_poll = SIZE_MAX;
  cm_engine engine{Match, ShouldStop, this};
};

class Case {
 public:
  Case(const std::string &schema, const std::string &value)
      : document_(Parse(schema)), value_(Parse(value)) {}

  cm_status Compile(cm_arena *arena) {
    return cm_schema_compile(document_, &engine.engine, arena, &schema_, problem.get());
  }
  cm_status Validate(cm_arena *scratch) {
    if (schema_ == nullptr && Compile(arena_.get()) != CM_OK) ADD_FAILURE() << problem.str();
    cm_buffer_clear(problem.get());
    return cm_schema_validate(schema_, value_, &engine.engine, scratch, problem.get());
  }
  cm_status Validate() { return Validate(Arena().get()); }

  Engine engine;
  Buffer problem;

 private:
  const cm_json *Parse(const std::string &text) {
    const cm_json *value = nullptr;
    EXPECT_EQ(cm_json_parse(Text(text), CM_JSON_MAX_DEPTH, arena_.get(), &value, problem.get()), CM_OK)
        << text;
    return value;
  }

  Arena arena_;
  const cm_json *document_;
  const cm_json *value_;
  const cm_schema *schema_ = nullptr;
};

// `count` copies of `item`, with commas between and each "%" replaced by the copy's index.
std::string Series(size_t count, const std::string &item) {
  std::string text;
  for (size_t index = 0; index < count; index++) {
    if (index > 0) text += ',';
    for (const char byte : item) text += byte == '%' ? std::to_string(index) : std::string(1, byte);
  }
  return text;
}

std::string Nest(size_t depth, const std::string &open, const std::string &innermost,
                 const std::string &close) {
  std::string text;
  for (size_t level = 0; level < depth; level++) text += open;
  text += innermost;
  for (size_t level = 0; level < depth; level++) text += close;
  return text;
}

// Reaches every place at which the compiler and the validator allocate.
const std::string kRichSchema = R"({"$id":"http://x/root","$dynamicAnchor":"node","required":["rows"],
  "properties":{"rows":{"items":{"$ref":"row"},"uniqueItems":true,"contains":true},
    "text":{"pattern":"\u0000","minLength":1}, "same":{"const":{)" +
                                Series(20, R"("k%":1)") + R"(,"z":1}},
    "wide":{"properties":{)" + Series(40, R"("p%":{"$ref":"#/$defs/d%"})") +
                                R"(}},
    "shapes":{"prefixItems":[{"$ref":"#shape"},{"$ref":"#shape"},{"anyOf":[{"required":["a"]},{"required":["b"]}]}]}},
  "patternProperties":{"x-":true},"dependentRequired":{"text":["rows"]},"unevaluatedProperties":false,
  "$defs":{"row":{"$id":"row","$dynamicAnchor":"row","items":{"minimum":0},"properties":{"up":{"$dynamicRef":"root#node"}},"unevaluatedItems":false},
    "shape":{"$anchor":"shape","oneOf":[{"properties":{"kind":{"const":"a"}}},{"properties":{"kind":{"enum":[)" +
                                Series(12, R"("b%")") + R"(]}}}]},)" +
                                Series(40, R"("d%":{"type":"string"})") + "}}";

const std::string kRichMembers = R"("text":"a\u0000","same":{"z":1,)" + Series(20, R"("k%":1)") +
                                 R"(},"rows":[)" + Series(50, "[%," + Nest(70, "0,", "0", "") + "]") +
                                 R"(,{"up":{"rows":[[]]}}])";

struct Expectation {
  std::string value;
  cm_status status;
  std::string message;
};

const Expectation kRichCases[] = {
    {"{" + kRichMembers + "}", CM_OK, ""},
    {"{" + kRichMembers + R"(,"shapes":[{"kind":"a"},{"kind":"c"},{}]})", CM_INVALID,
     "/shapes/1/kind must be one of"},
    {"{" + kRichMembers + R"(,"other":1})", CM_INVALID, "/other is not allowed"},
};

TEST(Schema, CompilesDespiteEachFailedAllocation) {
  const size_t failures = FailEachAllocation([](FailingAllocator &allocator) {
    Arena arena(allocator.get());
    const cm_status status = Case(kRichSchema, "1").Compile(arena.get());
    EXPECT_EQ(status, allocator.has_failed() ? CM_NOMEM : CM_OK);
  });
  EXPECT_GT(failures, 3U);
}

// An arena serves many requests from one allocation, so these sweeps fail each request in turn by its cap.
TEST(Schema, CompilesUnderEachCap) {
  Case rich(kRichSchema, "1");
  size_t cap = 0;
  for (cm_status status = CM_NOMEM; status != CM_OK; cap += 8) {
    status = rich.Compile(Arena(&cm_system_allocator, cap).get());
    ASSERT_TRUE(status == CM_OK || status == CM_NOMEM) << rich.problem.str();
  }
  EXPECT_GT(cap, 8000U);
}

TEST(Schema, ValidatesUnderEachCap) {
  for (const Expectation &expected : kRichCases) {
    Case rich(kRichSchema, expected.value);
    cm_status status = CM_NOMEM;
    for (size_t cap = 0; status == CM_NOMEM; cap += 128) {
      Arena scratch(&cm_system_allocator, cap);
      status = rich.Validate(scratch.get());
      ASSERT_EQ(scratch.get()->cap, cap);
      ASSERT_EQ(scratch.get()->taken, 0U);
    }
    EXPECT_EQ(status, expected.status);
    EXPECT_TRUE(rich.problem.str().starts_with(expected.message)) << rich.problem.str();
  }
}

TEST(Schema, ValidatesDespiteEachFailedAllocation) {
  for (const Expectation &expected : kRichCases) {
    Case rich(kRichSchema, expected.value);
    const size_t failures = FailEachAllocation([&](FailingAllocator &allocator) {
      const cm_status status = rich.Validate(Arena(allocator.get()).get());
      EXPECT_EQ(status, allocator.has_failed() ? CM_NOMEM : expected.status);
    });
    EXPECT_GT(failures, 3U);
  }
}

TEST(Schema, WritesItsMessageDespiteEachFailedAllocation) {
  Case wrong(R"({"required":["a","b"],"additionalProperties":{"enum":[)" + Series(99, R"("option%")") + "]}}",
             R"({"c":[{"d":"e"}]})");
  const size_t failures = FailEachAllocation([&](FailingAllocator &allocator) {
    cm_buffer_init(wrong.problem.get(), allocator.get());
    EXPECT_EQ(wrong.Validate(), CM_INVALID);
    EXPECT_EQ(wrong.problem.get()->failed, allocator.has_failed());
    cm_buffer_clear(wrong.problem.get());
  });
  EXPECT_GT(failures, 2U);
}

TEST(Schema, ChecksSmallArgumentsWithoutTheHeap) {
  Arena arena;
  Buffer problem;
  Engine engine;
  const cm_json *json = nullptr;
  const cm_schema *schema = nullptr;
  ASSERT_EQ(cm_json_parse(Text(R"({"properties":{"q":{"pattern":"a"},"tags":{"uniqueItems":true},
    "sort":{"anyOf":[{"$ref":"#"},{"enum":["up"]}]}},"required":["q"],"unevaluatedProperties":false})"),
                          9, arena.get(), &json, problem.get()),
            CM_OK);
  ASSERT_EQ(cm_schema_compile(json, &engine.engine, arena.get(), &schema, problem.get()), CM_OK);

  FailingAllocator allocator;
  alignas(8) char storage[2048];
  Arena scratch(allocator.get(), SIZE_MAX, storage, sizeof storage);
  ASSERT_EQ(cm_json_parse(Text(R"({"q":"a\u0000","tags":["x",[1.5],2],"sort":{"q":"a"}})"), 9, scratch.get(),
                          &json, problem.get()),
            CM_OK);
  EXPECT_EQ(cm_schema_validate(schema, json, &engine.engine, scratch.get(), problem.get()), CM_OK);
  EXPECT_EQ(allocator.requests(), 0U);
}

TEST(Schema, StopsAtTheFirstPollThatSaysSo) {
  for (const char *schema : {R"({"items":true})", R"({"uniqueItems":true})", R"({"not":{"contains":false}})",
                             R"({"anyOf":[{"items":{"minimum":0}},true]})", R"({"unevaluatedItems":true})"}) {
    Case large(schema, "[" + Series(30000, "%") + "]");
    large.engine.stopping_poll = 2;
    EXPECT_EQ(large.Validate(), CM_STOPPED) << schema;
    EXPECT_EQ(large.engine.polls, 2U) << schema;
  }
}

TEST(Schema, GivesNoVerdictWhenAPatternIsInterrupted) {
  EXPECT_EQ(Case(R"({"not":{"pattern":"stop"}})", R"("a")").Validate(), CM_STOPPED);
  EXPECT_EQ(Case(R"({"patternProperties":{"stop":false}})", R"({"a":1})").Validate(), CM_STOPPED);
}

// Polls come at a fixed number of steps, so they measure work without a clock.
TEST(Schema, WorkGrowsLinearlyWithTheValue) {
  const std::pair<std::string, std::string> shapes[] = {
      {R"({"uniqueItems":true})", R"({"id":%,"tags":["a"]})"},
      {R"({"items":{"$ref":"#"},"uniqueItems":true})", Nest(20, "[0,", "[%]", "]")},
      {R"({"oneOf":[{"items":{"$ref":"#"},"contains":false},{"items":{"$ref":"#"},"type":"array"}],"unevaluatedItems":false})",
       "[[[%]]]"},
  };
  for (const auto &[schema, item] : shapes) {
    Case small(schema, "[" + Series(3000, item) + "]");
    Case large(schema, "[" + Series(12000, item) + "]");
    EXPECT_EQ(small.Validate(), CM_OK) << small.problem.str();
    EXPECT_EQ(large.Validate(), CM_OK);
    EXPECT_GT(small.engine.polls, 1U);
    EXPECT_LE(large.engine.polls, (small.engine.polls + 1) * 9 / 2) << schema;
  }
}

cm_status ValidateOnPromisedStack(Case &deep) {
#ifdef __SANITIZE_ADDRESS__
  const size_t stack_bytes = 8 << 20;
#else
  const size_t stack_bytes = 512 << 10;
#endif
  std::pair<Case *, cm_status> job{&deep, CM_NOMEM};
  const auto work = [](void *context) -> void * {
    auto *own = static_cast<std::pair<Case *, cm_status> *>(context);
    own->second = own->first->Validate();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  if (pthread_create(&thread, &attributes, work, &job) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return job.second;
}

TEST(Schema, TakesValues1000DeepOnThePromisedStack) {
  const std::string schema =
      R"({"anyOf":[{"type":"null"},{"type":"object","additionalProperties":{"$ref":"#"}}]})";
  Case valid(schema, Nest(1000, R"({"a":)", "null", "}"));
  EXPECT_EQ(ValidateOnPromisedStack(valid), CM_OK) << valid.problem.str();
  Case invalid(schema, Nest(1000, R"({"a":)", "5", "}"));
  EXPECT_EQ(ValidateOnPromisedStack(invalid), CM_INVALID);
  EXPECT_TRUE(invalid.problem.str().ends_with("/a must be an object or null, got 5"))
      << invalid.problem.str();
}

TEST(Schema, ComparesDeepValuesAtTheEndOfThePromisedStack) {
  const std::string members = Series(17, R"("k%":0)");
  const std::string value = "[" + Nest(998, "{" + members + R"(,"a":)", "0", "}") + "," +
                            Nest(998, R"({"a":)", "0", "," + members + "}") + "]";
  Case endless(R"({"$dynamicAnchor":"a","not":{"$dynamicRef":"#a"},"unevaluatedItems":true,
    "allOf":[{"if":{"items":{"type":"null"}}}]})",
               value);
  EXPECT_EQ(ValidateOnPromisedStack(endless), CM_INVALID);
  EXPECT_TRUE(endless.problem.str().starts_with("cannot be checked")) << endless.problem.str();

  for (const size_t length : {500, 700, 900}) {
    std::string schema = R"({"$ref":"#/$defs/0","$defs":{)";
    for (size_t link = 0; link < length; link++) {
      schema += '"' + std::to_string(link) + R"(":{"unevaluatedItems":true,"$ref":"#/$defs/)" +
                std::to_string(link + 1) + R"("},)";
    }
    Case chain(schema + '"' + std::to_string(length) + R"(":{"uniqueItems":true}}})", value);
    EXPECT_EQ(ValidateOnPromisedStack(chain), CM_INVALID);
  }
}

TEST(SchemaProperty, UniqueItemsAgreesWithASetWhateverTheKeyOrder) {
  std::mt19937 random(3);
  int unique_lists = 0;
  for (int round = 0; round < 200; round++) {
    const size_t count = 2 + random() % 80;
    std::vector<std::string> members(1 + random() % 24);
    std::set<size_t> identities;
    std::string list = "[";
    for (size_t index = 0; index < count; index++) {
      const size_t identity = random() % (count * count);
      identities.insert(identity);
      for (size_t key = 0; key < members.size(); key++) {
        const std::string zero = random() % 2 == 0 ? "-0" : "0.0";
        members[key] =
            "\"k" + std::to_string(key) + "\":[" + (key == 0 ? std::to_string(identity) : zero) + "],";
      }
      std::shuffle(members.begin(), members.end(), random);
      list += '{';
      for (const std::string &member : members) list += member;
      list.back() = '}';
      list += ',';
    }
    list.back() = ']';
    const bool is_unique = identities.size() == count;
    ASSERT_EQ(Case(R"({"uniqueItems":true})", list).Validate(), is_unique ? CM_OK : CM_INVALID) << list;
    unique_lists += is_unique;
  }
  EXPECT_GT(unique_lists, 40);
  EXPECT_LT(unique_lists, 160);
}

}  // namespace
}  // namespace cm_test
