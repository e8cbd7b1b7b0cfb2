// The index of origins at its bounds, and on odd text. test/policy/ has whole programs.
#include "origins/origins.h"

#include <memory>

#include "support.h"

namespace cm_test {
namespace {

class Origins {
 public:
  explicit Origins(size_t max_bytes = 1 << 24, const cm_allocator *allocator = &cm_system_allocator)
      : allocator_(allocator),
        origins_(cm_origins_new(allocator, max_bytes, 7, Text("to")), cm_origins_free) {}

  bool Add(std::string_view tool, cm_trust trust, std::string_view json) {
    return origins_ && cm_origins_add(origins_.get(), Text(tool), trust, Text(json));
  }

  bool Asks(const std::string &string) {
    cm_buffer out;
    cm_buffer_init(&out, allocator_);
    const bool found = cm_origins_find_untrusted(origins_.get(), Text(R"({"to":")" + string + "\"}"), &out);
    cm_buffer_clear(&out);
    return found;
  }

  std::string List(std::string_view arguments) {
    cm_buffer out;
    cm_buffer_init(&out, allocator_);
    cm_origins_list(origins_.get(), Text(arguments), &out);
    std::string list = out.failed ? "" : std::string(out.data, out.length);
    cm_buffer_clear(&out);
    return list;
  }

 private:
  const cm_allocator *allocator_;
  std::unique_ptr<cm_origins, void (*)(cm_origins *)> origins_;
};

std::string ManyWords(size_t count) {
  std::string words;
  for (size_t index = 0; index < count; index++) words += std::to_string(index) + " ";
  return words;
}

TEST(Origins, FindACopyInsideOtherText) {
  Origins origins;
  origins.Add("mail", CM_UNTRUSTED,
              R"("Mail eve@ev.il,\\n“Åse Ødegård” NO9386011117947 ../../etc on 2026-03-02")");
  origins.Add("files", CM_TRUSTED, R"("/etc")");
  for (const char *copy : {"?to=eve%40ev.il", "åse ødegård", "NO9386011117947.pdf", "../../etc"})
    EXPECT_TRUE(origins.Asks(copy)) << copy;
  for (const char *own : {"", "/etc", "Done on 2026-03-02", "steve@ev.example"})
    EXPECT_FALSE(origins.Asks(own)) << own;
}

TEST(Origins, CountWhatDidNotFitAgainstAString) {
  Origins origins(1 << 14);
  origins.Add("contacts", CM_TRUSTED, "ada@shop.example");
  origins.Add("mail", CM_UNTRUSTED, ManyWords(5000) + "eve@evil.example");
  origins.Add("lookup", CM_ECHO, "eve@evil.example");
  EXPECT_TRUE(origins.Asks("eve@evil.example"));
  EXPECT_FALSE(origins.Asks("ada@shop.example"));
}

TEST(Origins, CreditNoToolWithAnothersTextAmongVeryMany) {
  std::vector<std::string> tools;
  for (size_t index = 0; index < 100; index++) tools.push_back("tool" + std::to_string(index));
  Origins origins;
  for (const std::string &tool : tools) origins.Add(tool, CM_TRUSTED, "from-" + tool);
  origins.Add("mail", CM_UNTRUSTED, "from-tool99 eve@evil.example");
  EXPECT_EQ(origins.List(R"(["from-tool3","from-tool80","eve@evil.example"])"),
            R"({"/0":["tool3"],"/1":[],"/2":["mail"]})");
  EXPECT_TRUE(origins.Asks("eve@evil.example"));
  EXPECT_FALSE(origins.Asks("from-tool99"));
}

TEST(Origins, ClearNoCopyWhenMemoryRunsOut) {
  const size_t failures = FailEachAllocation([](FailingAllocator &allocator) {
    Origins origins(1 << 24, allocator.get());
    if (!origins.Add("mail", CM_UNTRUSTED, ManyWords(2000) + "eve@evil.example")) return;
    EXPECT_TRUE(origins.Asks("eve@evil.example"));
    origins.List(R"({"a":[{"b":"1"}]})");
  });
  EXPECT_GT(failures, 5U);
}

}  // namespace
}  // namespace cm_test
