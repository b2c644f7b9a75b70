// What cannot be compiled for the CPU is refused at the user's own line, with what to write.
#include <gmock/gmock.h>

#include "user/translator/program.hpp"

namespace locum::user {
namespace {

std::string translation_error(const std::string& text) {
  try {
    translate(Source(text, {.file_name = "a.cl"}));
  } catch (const SourceError& error) {
    return error.what();
  }
  return "accepted";
}

std::string in_kernel(const std::string& statements) {
  return "kernel void k(global int* p, global const int* c, global half* h, int4 n, float4 v, "
         "float x) {\n\n" +
         statements + "\n}";
}

using Mistakes = std::initializer_list<std::pair<const char*, const char*>>;

TEST(Translation, RefusesStatementsAndSaysWhatToWrite) {
  ASSERT_EQ(translation_error(in_kernel("")), "accepted");
  for (const auto& [text, words] :
       Mistakes{{"v = n;", "write convert_float4(...)"},
                {"v = (float4)n;", "write convert_float4(...)"},
                {"v = v + n;", "write convert_"},
                {"n = n * x;", "write convert_float4(...)"},
                {"x = v;", "choose its lanes"},
                {"v = v + v.xy;", "their lengths differ"},
                {"v = (float4)(1, 2, 3);", "needs 4 lanes, and has 3"},
                {"if (n > 0) return;", "write any(...) or all(...)"},
                {"v = v ? v : v;", "write v != 0"},
                {"v.xx = 1;", "names a lane twice"},
                {"x = v.s4;", "has no lanes 's4'"},
                {"float2* q = &v.xy;", "copy it to a variable"},
                {"*p = 1 << n;", "cannot shift int by int4"},
                {"x = x % 2;", "write fmod"},
                {"x = abs(x);", "write fabs"},
                {"x = sqrt(2);", "needs float or double"},
                {"x = sqrtf(x);", "write sqrt"},
                {"x = fma(x, x);", "takes 3 arguments, and has 2"},
                {"*p = as_int(v);", "of the same size"},
                {"v = select(v, v, 1);", "a condition of int4"},
                {"x = *h;", "use vload_half"},
                {"x = 1.0h;", "write 1, 1.0f or 1.0"},
                {"long long y;", "'long' has 64 bits"},
                {"*c = 1;", "const or constant"},
                {"vstore4(n, 0, c);", "const or constant"},
                {"atomic_add((global float*)p, x);", "a loop round atomic_cmpxchg"},
                {"*p = work_group_reduce_add(1);", "nor a function of OpenCL C 1.2"},
                {"*p = missing;", "'missing' is not declared"},
                {"*p = ({ 1; });", "write a function"},
                {"asm(\"nop\");", "write it in OpenCL C"},
                {"static int y;", "pass a global pointer"},
                {"constant float y = x;", "a value that is a constant"},
                {"local int y = 0;", "assign to it"},
                {"int y[*p];", "expected an integer constant"},
                {"int y[1 << 20];", "use a global array"},
                {"int y[1] = {1, 2};", "too many values"},
                {"sampler_t s;", "use a global pointer"},
                {"int y[1] = {(barrier(1), 1)};", "in a variable first"},
                {"goto nowhere;", "no label 'nowhere'"},
                {"break;", "outside any loop"},
                {"_Static_assert(sizeof(v.xyz) == 12, \"packed\");", "false: packed"}}) {
    EXPECT_THAT(translation_error(in_kernel(text)),
                testing::AllOf(testing::StartsWith("a.cl:3: "), testing::HasSubstr(words)))
        << text;
  }
}

TEST(Translation, RefusesFunctions) {
  for (const auto& [text, words] :
       Mistakes{{"void f(int x);", "never defined"},
                {"void f(int x) { local int y; }", "pass a local pointer"},
                {"kernel void f(int x) { local int y; }", "pass it local pointers"},
                {"int f(int x) { return; }", "must return int"},
                {"void f(long x) {} void f(float x) {}", "cast the arguments"}}) {
    EXPECT_THAT(translation_error(std::string("\n") + text + " kernel void k() { f(1); }"),
                testing::AllOf(testing::StartsWith("a.cl:2: "), testing::HasSubstr(words)))
        << text;
  }
}

TEST(Translation, AcceptsOrRefusesEveryCutOfASource) {
  const std::string text = R"(
    typedef struct { float3 a[2]; union { int i; char s[4]; }; } S;
    constant S table[] = {[1].a = {1, (float3)(2)}, {.s = "abc"}};
    int f(local int* t, int x) { barrier(1); return t[x]; }
    kernel void k(global S* s, float4 v) {
      local int t[4];
      for (int i = 0; i < f(t, i) && i; i++) s[i].a[1].xy += v.hi > 0 ? v.lo : fract(v, &v).odd;
      switch (s->i) { case 1: *s = (S){0}; default: vstore2(clamp(v.xy, 0, 1), 0, (float*)t); }
      do atomic_inc(t + sizeof v); while (mad24(1, *t, table[1].i));
    })";
  ASSERT_EQ(translation_error(text), "accepted");
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (const std::size_t length : {1, 4}) {
      EXPECT_THAT(translation_error(std::string(text).erase(at, length)),
                  testing::AnyOf("accepted", testing::StartsWith("a.cl:")));
    }
  }
}

TEST(Translation, RefusesNestingThatWouldExhaustIt) {
  for (const auto& [open, close] : Mistakes{
           {"(", ")"}, {"{", "}"}, {"-", ""}, {"x = ", ""}, {"x ? x : ", ""}, {"if (x) ", ""}}) {
    std::string before;
    std::string after;
    for (int i = 0; i < 5000; ++i) {
      before.append(open).append(" ");
      after += close;
    }
    EXPECT_THAT(translation_error(in_kernel(before.append("x").append(after))),
                testing::HasSubstr("deep"))
        << open;
  }
}

}  // namespace
}  // namespace locum::user
