#include "json/json.h"

#include <cJSON.h>

#include <clocale>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#include "base/hash.h"
#include "json/json_text.h"
#include "support.h"

namespace cm_test {
namespace {

using namespace std::string_literals;

struct Parsed {
  explicit Parsed(const std::string &text, size_t max_depth = CM_JSON_MAX_DEPTH) {
    // An exact copy with no terminator, freed at once, so that ASan sees any read outside it or after it.
    const std::vector<char> exact(text.begin(), text.end());
    status = cm_json_parse({exact.data(), exact.size()}, max_depth, arena.get(), &value, problem.get());
  }

  Arena arena;
  Buffer problem;
  const cm_json *value = nullptr;
  cm_status status;
};

std::string TextOf(const cm_json *string) {
  Buffer buffer;
  cm_json_add_text(buffer.get(), string);
  return buffer.str();
}

std::string ObjectWithKeys(const std::vector<std::string> &keys) {
  std::string text = "{";
  for (const std::string &key : keys) text += '"' + key + "\":0,";
  text.back() = '}';
  return text;
}

std::vector<std::string> NumberedKeys(size_t count) {
  std::vector<std::string> keys(count);
  for (size_t index = 0; index < count; index++) keys[index] = "k" + std::to_string(index);
  return keys;
}

TEST(Arena, UsesTheCallersStorageFirstAndAligns) {
  FailingAllocator allocator;
  alignas(8) char storage[32];
  Arena arena(allocator.get(), SIZE_MAX, storage, sizeof storage);
  EXPECT_EQ(cm_arena_take(arena.get(), 3), storage);
  EXPECT_EQ(cm_arena_take(arena.get(), 24), storage + 8);
  EXPECT_EQ(allocator.requests(), 0U);
  EXPECT_NE(cm_arena_take(arena.get(), 1), nullptr);
  EXPECT_EQ(allocator.requests(), 1U);
}

TEST(Arena, FillsItsCapAndNeverPassesIt) {
  Arena arena(&cm_system_allocator, 100000);
  size_t served = 0;
  while (cm_arena_take(arena.get(), 64) != nullptr) served += 64;
  EXPECT_LE(arena.get()->taken, 100000U);
  EXPECT_GT(served, 99000U);
}

TEST(Arena, RefusesSizesThatOverflow) {
  Arena arena;
  EXPECT_EQ(cm_arena_take(arena.get(), SIZE_MAX - 3), nullptr);
  EXPECT_EQ(cm_arena_take_zeroed(arena.get(), SIZE_MAX / 2 + 2, 2), nullptr);
}

TEST(Arena, RewindsAcrossBlocks) {
  FailingAllocator allocator;
  Arena arena(allocator.get());
  char *first = static_cast<char *>(cm_arena_take(arena.get(), 8));
  const cm_arena mark = *arena.get();
  for (size_t size = 1; size < 1 << 22; size *= 2) cm_arena_take(arena.get(), size);
  cm_arena_rewind(arena.get(), &mark);
  EXPECT_EQ(allocator.live_blocks(), 1U);
  EXPECT_EQ(cm_arena_take(arena.get(), 8), first + 8);
}

TEST(Json, RefusesWhatIsNotJson) {
  const std::vector<std::string> texts = {"",
                                          " ",
                                          "01",
                                          "-01",
                                          "-",
                                          "1.",
                                          ".5",
                                          "1e",
                                          "+1",
                                          "0x1",
                                          "NaN",
                                          "tru",
                                          "truex",
                                          "1 2",
                                          "[1]]",
                                          "[1,]",
                                          "[,1]",
                                          "[1}",
                                          "{1:2}",
                                          R"({"a"})",
                                          R"({"a":1,})",
                                          R"({"a":1,)",
                                          "\"a",
                                          "\"a\nb\"",
                                          "\"\\x\"",
                                          "\"\\u12\"",
                                          "\"\\",
                                          "\"a\0b\""s,
                                          "1\0"s,
                                          "\v1",
                                          "\xEF\xBB\xBF{}",
                                          "\"\x80\"",
                                          "\"\xC0\x80\"",
                                          "\"\xE0\x9F\xBF\"",
                                          "\"\xED\xA0\x80\"",
                                          "\"\xF0\x8F\xBF\xBF\"",
                                          "\"\xF4\x90\x80\x80\"",
                                          "\"\xE2\x82\"",
                                          "\"\xE2",
                                          std::string(64, '1')};
  for (const std::string &text : texts) {
    const Parsed parsed(text);
    EXPECT_EQ(parsed.status, CM_INVALID) << text;
    EXPECT_NE(parsed.problem.str().find(" at byte "), std::string::npos) << text;
  }
  EXPECT_EQ(Parsed("[1, 02]").problem.str(), "a number has a leading zero at byte 4");
}

TEST(Json, FindsABadByteAtAnyOffsetOfAString) {
  for (size_t offset = 1; offset <= 24; offset++) {
    for (const char bad : {'\x1F', '\xFF', '"', '\\'}) {
      std::string text = '"' + std::string(32, 'x') + '"';
      text[offset] = bad;
      EXPECT_EQ(Parsed(text).status, CM_INVALID) << offset;
    }
  }
}

TEST(Json, KeepsNulAndLoneSurrogates) {
  const Parsed parsed(R"({"id\u0000x":1,"id":"a\u0000\\u0000\udc00\ud800\ud83d\ude00\ud800\u0041"})");
  ASSERT_EQ(parsed.status, CM_OK);
  EXPECT_EQ(TextOf(cm_json_member(parsed.value, "id")),
            "a\0\\u0000\xED\xB0\x80\xED\xA0\x80\xF0\x9F\x98\x80\xED\xA0\x80"s + "A");
}

TEST(Json, LooksUpMembersByExactKey) {
  const Parsed parsed(R"({"ID":1,"id":2,"":3,"list":["id"]})");
  EXPECT_EQ(cm_json_member(parsed.value, "id")->valuedouble, 2);
  EXPECT_EQ(cm_json_member(parsed.value, "")->valuedouble, 3);
  EXPECT_EQ(cm_json_member(parsed.value, "Id"), nullptr);
  EXPECT_EQ(cm_json_member(cm_json_member(parsed.value, "list"), "id"), nullptr);
  EXPECT_EQ(cm_json_member(nullptr, "id"), nullptr);
}

TEST(Json, RefusesDuplicateKeysHoweverSpelt) {
  for (const char *text : {R"({"a":1,"a":2})", R"([{"a":1,"b":{},"\u0061":2}])", R"({"":1,"":2})",
                           R"({"😀":1,"\ud83d\ude00":2})", R"({"\ud800":1,"\uD800":2})"}) {
    EXPECT_NE(Parsed(text).problem.str().find("duplicate key"), std::string::npos) << text;
  }
  EXPECT_EQ(Parsed(R"({"a":{"a":1,"b":1},"b":[{"a":1},{"a":1}],"A":1,"a\u0000":1})").status, CM_OK);
}

void ExpectDuplicateFoundOnlyOnceAdded(std::vector<std::string> keys) {
  EXPECT_EQ(Parsed(ObjectWithKeys(keys)).status, CM_OK) << keys.size();
  keys.push_back(keys[keys.size() / 2]);
  EXPECT_EQ(Parsed(ObjectWithKeys(keys)).status, CM_INVALID) << keys.size();
}

TEST(Json, FindsDuplicateKeysInObjectsOfAnySize) {
  for (const size_t count : {1, 11, 12, 13, 64, 65, 128, 129, 50000}) {
    ExpectDuplicateFoundOnlyOnceAdded(NumberedKeys(count));
  }
}

TEST(Json, FindsDuplicatesAmongKeysMadeToCollide) {
  std::vector<std::string> keys;
  for (size_t number = 0; keys.size() < 100; number++) {
    const std::string key = std::to_string(number);
    if (cm_hash_text(Text(key)) % 256 == 0) keys.push_back(key);
  }
  ExpectDuplicateFoundOnlyOnceAdded(keys);
}

TEST(Json, LimitsDepth) {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(Parsed("1", 0).status, CM_OK);
  EXPECT_EQ(Parsed(nested(3), 3).status, CM_OK);
  EXPECT_EQ(Parsed(nested(4), 3).status, CM_TOO_DEEP);
  EXPECT_EQ(Parsed(nested(1000)).status, CM_OK);
  EXPECT_EQ(Parsed(nested(1001), SIZE_MAX).status, CM_TOO_DEEP);
}

TEST(Json, ReadsNumbersExactlyWhateverTheLocale) {
  if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr) GTEST_SKIP() << "no German locale is installed";
  const Parsed parsed("1.5");
  ASSERT_NE(std::setlocale(LC_NUMERIC, "C"), nullptr);
  ASSERT_EQ(parsed.status, CM_OK);
  EXPECT_EQ(parsed.value->valuedouble, 1.5);
}

TEST(Json, SurvivesEachFailedAllocation) {
  const std::string text = R"([{"\u0000":"\ud800"},)" + ObjectWithKeys(NumberedKeys(500)) + "]";
  const size_t failures = FailEachAllocation([&](FailingAllocator &allocator) {
    Arena arena(allocator.get());
    Buffer problem;
    const cm_json *value = nullptr;
    const cm_status status = cm_json_parse(Text(text), 8, arena.get(), &value, problem.get());
    EXPECT_EQ(status, allocator.has_failed() ? CM_NOMEM : CM_OK);
  });
  EXPECT_GT(failures, 5U);
}

TEST(Json, LeavesOtherUsersOfCJsonOnMalloc) {
  const Parsed parsed("[1]");
  cJSON *own = cJSON_Parse(R"({"a":"b"})");
  EXPECT_EQ(TextOf(cm_json_member(own, "a")), "b");
  cJSON_Delete(own);
}

TEST(Json, GivesEachThreadItsOwnArena) {
  std::vector<std::thread> threads;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    threads.emplace_back([letter] {
      const std::string word(20, letter);
      for (int round = 0; round < 2000; round++) EXPECT_EQ(TextOf(Parsed('"' + word + '"').value), word);
    });
  }
  for (std::thread &thread : threads) thread.join();
}

// Appends a random value and returns its depth.
size_t AddRandomValue(std::mt19937 &random, size_t room, std::string &text) {
  static const char *const scalars[] = {"null",   "true",      "false",     "-0",
                                        "1.5e-3", R"("[{\\")", R"("\"]é")", R"("\u0000\udfff")"};
  if (room == 0 || random() % 3 == 0) {
    text += scalars[random() % std::size(scalars)];
    return 0;
  }
  const bool is_object = random() % 2 == 0;
  text += is_object ? "{ " : "[\n";
  size_t depth = 0;
  for (size_t index = 0, count = random() % 4; index < count; index++) {
    if (index > 0) text += ',';
    if (is_object) text += "\"k" + std::to_string(index) + "\":";
    depth = std::max(depth, AddRandomValue(random, room - 1, text));
  }
  text += is_object ? '}' : ']';
  return depth + 1;
}

TEST(JsonProperty, BothDepthChecksAreExact) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; round++) {
    std::string text;
    const size_t depth = AddRandomValue(random, 6, text);
    const size_t limit = random() % 7;
    ASSERT_EQ(Parsed(text, limit).status, depth > limit ? CM_TOO_DEEP : CM_OK) << text;
    ASSERT_EQ(cm_json_deeper_than(Text(text), limit), depth > limit) << text;
  }
}

TEST(JsonProperty, CJsonParsesWhateverThePrePassAccepts) {
  std::mt19937 random(2);
  const std::string bytes = "{}[]\",:\\ue-.01 \x80\0"s;
  int accepted = 0;
  for (int round = 0; round < 10000; round++) {
    std::string text;
    AddRandomValue(random, 3, text);
    const size_t place = random() % text.size();
    text[place] = bytes[random() % bytes.size()];
    const cm_status status = Parsed(text).status;
    ASSERT_TRUE(status == CM_OK || status == CM_INVALID) << text;
    accepted += status == CM_OK;
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace cm_test
