// The front end: preprocessing, signatures, the text for devices, and what it refuses.
#include <gmock/gmock.h>

#include "user/language/source.hpp"

namespace locum::user {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string refusal(const std::string& text, const SourceOptions& options = {.file_name = "a.cl"}) {
  try {
    const Source source(text, options);
    for (const std::string& name : source.kernel_names()) source.for_device(name);
  } catch (const SourceError& error) {
    return error.what();
  }
  return "accepted";
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

/// What `text` expands to after `directives`, without spaces.
std::string expansion(const std::string& directives, const std::string& text,
                      const SourceOptions& options = {}) {
  const Source source(directives + "\nvoid f() { FROM " + text + " TO }", options);
  const std::string all = without_spaces(source.preprocessed());
  const std::size_t start = all.find("FROM") + 4;
  return all.substr(start, all.rfind("TO") - start);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

Signature signature_of_k(const std::string& text) { return Source(text, {}).signature("k"); }

TEST(Preprocessor, ExpandsMacrosAsC99Does) {
  EXPECT_EQ(expansion("#define A 1 + A", "A"), "1+A");
  EXPECT_EQ(expansion("#define F(x) G(x)\n#define G(x) F(x) x", "F(2)"), "F(2)2");
  EXPECT_EQ(expansion("#define J(a, b) a##b\n#define N 4", "J(float, N) J(, x) J(,)"), "floatNx");
  EXPECT_EQ(expansion("#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#define N 4", "K(int, N)"),
            "int4");
  EXPECT_EQ(expansion("#define S(x) #x", R"(S(a"b"))"), R"("a\"b\"")");
  EXPECT_EQ(expansion("#define V(a, ...) g(a, ##__VA_ARGS__)", "V(1) V(1, 2, 3)"), "g(1)g(1,2,3)");
  EXPECT_EQ(expansion("#define F(x) x\n#define E F", "F + E(3) F((1, 2))"), "F+3(1,2)");
  EXPECT_EQ(expansion("#define L 1 \\\r\n + 2 // 3", "L /* 4 */ __LINE__"), "1+23");
}

TEST(Preprocessor, GivesLongLongLiterals64Bits) {
  EXPECT_EQ(expansion("", "1ULL + 2ll + 3LLu + 4L"), "1UL+2l+3Lu+4L");
}

TEST(Preprocessor, ChoosesBranches) {
  const auto holds = [](const std::string& condition) {
    return expansion("#define A 2\n#if " + condition + "\n#define R y\n#else\n#define R n\n#endif",
                     "R") == "y";
  };
  for (const char* condition : {"A == 2", "defined A && !defined(B)", "-1 > 0u", "1 || 1 / 0",
                                "'a' == 97", "1 << 40", "__OPENCL_VERSION__ >= 120"}) {
    EXPECT_TRUE(holds(condition)) << condition;
  }
  for (const char* condition : {"B", "A ? 0 : 1", "-1 > 0", "7 / 2 - 3"}) {
    EXPECT_FALSE(holds(condition)) << condition;
  }
  EXPECT_EQ(expansion("#if 0\nit's\n#bad\n#elif 1\n#define R 2\n#else\n#error\n#endif", "R"), "2");
}

TEST(Preprocessor, KeepsDefinesAsText) {
  EXPECT_EQ(expansion("", "N SQ(3)", {.defines = {{"N", "0.1f"}, {"SQ(x)", "x * x"}}}), "0.1f3*3");
  EXPECT_THAT(refusal("", {.defines = {{"N", "1\n#error"}}}), HasSubstr("must be on one line"));
  EXPECT_THAT(refusal("", {.defines = {{"N 1", "2"}}}), HasSubstr("is not a name"));
  EXPECT_THAT(refusal("", {.defines = {{"N", "1 \\"}}}), HasSubstr("stray"));
  EXPECT_THAT(refusal("", {.defines = {{"N", "/*"}}}), HasSubstr("no end"));
  EXPECT_THAT(refusal("N\n", {.defines = {{"N", "#include <x>"}}}), HasSubstr("stray '#'"));
}

TEST(Preprocessor, KeepsPlacesThroughIncludesAndWhenReadBack) {
  const SourceOptions options{
      .file_name = "a.cl", .find_include = [](const std::string& name, const std::string&) {
        return std::optional(std::pair<std::string, std::string>(
            "dir/" + name, "#pragma once\n\nkernel void k(image2d_t x) {}"));
      }};
  const std::string text = "#include \"b.h\"\n#include \"b.h\"\n\nkernel void j(int* x) {}";
  EXPECT_THAT(refusal(text, options), StartsWith("dir/b.h:3: cannot pass 'image2d_t x'"));
  const std::string flat = Source(text, options).preprocessed();
  EXPECT_THAT(refusal(flat), StartsWith("dir/b.h:3: "));
  EXPECT_EQ(Source(flat, {}).preprocessed(), flat);
  EXPECT_THAT(refusal("#line 70 \"x.cl\"\n\n@"), StartsWith("x.cl:71: stray '@'"));
}

TEST(Language, NamesTheLineOfEachMistake) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"#include <stdio.h>", "only <locum/complex.cl>"},
      {"#if 1", "no #endif"},
      {"#error too small", "too small"},
      {"/* open", "no end"},
      {"kernel void k(flaot x) {}", "unknown type name 'flaot'"},
      {"kernel void k() { (] }", "expected ')'"},
      {"kernel int k() {}", "must return void"},
      {"kernel void k(size_t n) {}", "use ulong"},
      {"kernel void k(bool b) {}", "use int"},
      {"kernel void k(float* x) {}", "global, constant or local"},
      {"typedef struct { int a; } S; kernel void k(S s) {}", "pass its members"},
      {"kernel void k() { printf(\"x\"); }", "printf"},
      {"int f(int x) { return f(x); }", "no recursion"},
      {"struct S { int a : 3; };", "bit-fields"},
      {"kernel void k() {} kernel void k() {}", "defined twice"}};
  for (const auto& [text, words] : mistakes) {
    EXPECT_THAT(refusal(std::string("\n\n") + text),
                testing::AllOf(StartsWith("a.cl:3: "), HasSubstr(words)));
  }
  EXPECT_THROW(Source("kernel void j() {}", {}).signature("k"), SourceError);
}

TEST(Language, RefusesInputThatWouldExhaustIt) {
  std::string bomb = "#define M0 x x\n";
  for (int i = 1; i < 60; ++i) {
    bomb += "#define M" + std::to_string(i) + repeated(" M" + std::to_string(i - 1), 2) + "\n";
  }
  EXPECT_THAT(refusal(bomb + "M59"), HasSubstr("to expand"));
  const int deep = 20'000;
  for (const std::string& text :
       {"#if " + repeated("(", deep), "#if " + repeated("~", deep) + "1",
        "#if " + repeated("1 ? ", deep), "int " + repeated("*", deep) + "x;",
        "int x" + repeated("[1]", deep) + ";", repeated("struct { ", deep),
        "int " + repeated("(", deep) + "x" + repeated(")", deep) + ";",
        "#define F(x) x\n" + repeated("F(", 500) + repeated(")", 500)}) {
    EXPECT_THAT(refusal(text), HasSubstr("deep")) << text.substr(0, 20);
  }
  const auto itself = [](const std::string& name, const std::string&) {
    return std::optional(std::pair<std::string, std::string>(name, "#include \"a\""));
  };
  EXPECT_THAT(refusal("#include \"a\"", {.find_include = itself}), HasSubstr("64 deep"));
}

TEST(Language, AcceptsOrRefusesEveryCutOfASource) {
  const std::string text = R"(#define N(x) (x + 1)
    typedef struct __attribute__((packed)) S { float3 a[N(2)]; enum { A = 'a' } e; } S;
    int f(void); int f(void) { return get_group_id(0); }
    kernel void k(global S* s, float2 v) { _Pragma("unroll") for (;;) return; f(); })";
  ASSERT_EQ(refusal(text), "accepted");
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (const std::string& cut : {text.substr(0, at), std::string(text).erase(at, 3)}) {
      EXPECT_THAT(refusal(cut), testing::AnyOf("accepted", StartsWith("a.cl:")));
    }
  }
}

TEST(Signature, DescribesParameters) {
  const Signature kernel = signature_of_k(R"(
    typedef float real; typedef struct { char c; float3 v; } Body;
    __kernel __attribute__((reqd_work_group_size(4 * 2, 2, 1)))
    void k(__global const real* restrict a, constant uchar4* b, global Body* const c,
           local long d[], unsigned short e, float3 f) {})");
  using Kind = Parameter::Kind;
  using Row = std::tuple<std::string, Kind, std::optional<DType>, int, int>;
  std::vector<Row> rows;
  for (const Parameter& p : kernel.parameters) {
    rows.emplace_back(p.name, p.kind, p.dtype, p.lanes, p.bytes);
  }
  EXPECT_THAT(
      rows, ElementsAre(
                Row("a", Kind::read, DType::f32, 1, 4), Row("b", Kind::read, DType::u8, 4, 4),
                Row("c", Kind::write, std::nullopt, 1, 32), Row("d", Kind::local, DType::i64, 1, 8),
                Row("e", Kind::value, DType::u16, 1, 2), Row("f", Kind::value, DType::f32, 3, 16)));
  EXPECT_EQ(kernel.parameters[1].declaration, "constant uchar4* b");
  EXPECT_THAT(kernel.required_group, ElementsAre(8, 2, 1));
}

TEST(Signature, ListsTheScalarsOfAStruct) {
  const Signature kernel = signature_of_k(R"(
    typedef struct { char c; struct { float3 v; } in; short s[2]; } S;
    typedef struct { union { int i; float f; } u; } U;
    kernel void k(constant S* s, global const U* u) {})");
  std::vector<std::pair<std::int64_t, DType>> fields;
  for (const Field& f : kernel.parameters[0].fields) fields.emplace_back(f.offset, f.dtype);
  using testing::Pair;
  EXPECT_THAT(fields,
              ElementsAre(Pair(0, DType::i8), Pair(16, DType::f32), Pair(20, DType::f32),
                          Pair(24, DType::f32), Pair(32, DType::i16), Pair(34, DType::i16)));
  EXPECT_TRUE(kernel.parameters[1].fields.empty());
  EXPECT_TRUE(kernel.parameters[0].constant);
  EXPECT_FALSE(kernel.parameters[1].constant);
}

TEST(Signature, TellsWhetherFloatsAreUsed) {
  const auto uses = [](const std::string& value) {
    return signature_of_k(
               "typedef float real; int f(real x) { return x; }\n"
               "kernel void k(global int* x) { *x = " +
               value + "; }")
        .uses_floats;
  };
  EXPECT_FALSE(uses("*x / 3 + 0xE"));
  for (const char* value : {"*x * .3f", "f(*x)", "convert_float(*x)", "M_PI", "(real)*x"}) {
    EXPECT_TRUE(uses(value)) << value;
  }
}

TEST(Signature, CoversOnlyTheFunctionsThatAreCalled) {
  const std::string helpers = "double d() { return 1; } int g() { return get_local_id(0); }\n";
  const Signature plain = signature_of_k(helpers + "kernel void k(global float* x) { *x = .5; }");
  EXPECT_FALSE(plain.sees_groups || plain.uses_f64);
  const Signature both = signature_of_k(helpers + "kernel void k(global int* x) { *x = d()+g(); }");
  EXPECT_TRUE(both.sees_groups && both.uses_f64);
  EXPECT_THAT(signature_of_k("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                             "kernel void k(global long* x) { atom_inc(x); }")
                  .extensions,
              ElementsAre("cl_khr_int64_base_atomics"));
}

TEST(Signature, ComplexFloatsNeedNoDoubles) {
  const std::string start = "#include <locum/complex.cl>\nkernel void k(global float2* z) { *z = ";
  for (const char* name : {"sqrt", "exp", "log", "sin", "tan", "tanh", "asin", "acosh", "atanh"}) {
    const Source source(start + "locum_cpowf(*z, locum_c" + name + "f(*z)); }", {});
    EXPECT_FALSE(source.signature("k").uses_f64) << name;
    EXPECT_THAT(source.for_device("k"), Not(HasSubstr("double"))) << name;
  }
  EXPECT_TRUE(signature_of_k(start + "(float)locum_cabs(1); }").uses_f64);
}

TEST(DeviceText, HasTheHooksAndOnlyWhatIsUsed) {
  const Source source(R"(
    int unused() { return 1; }
    int size(void) { return get_global_size(0); }
    kernel void other() {}
    kernel void k(global int* x, float a) { if (a) return; *x = size(); }
    kernel void grouped(global int* x, float a) { if (a) return; *x = get_local_id(0); })",
                      {});
  const std::string text = without_spaces(source.for_device("k"));
  EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("unused"), HasSubstr("other"))));
  EXPECT_THAT(text,
              HasSubstr("size(locum_Rangelocum_range){returnlocum_global_size(locum_range,0)"));
  const std::string head =
      "locum_run(globalint*x,floata,LOCUM_PARAMETERS){LOCUM_ENTER((ulong)0+(ulong)as_uint(a));";
  EXPECT_THAT(text, HasSubstr("locum_item(globalint*x,floata,locum_Rangelocum_range){if(a){;return;"
                              "}*x=size(locum_range);}"));
  EXPECT_THAT(text,
              HasSubstr(head + "LOCUM_FOR_EACH_ITEMlocum_item(x,a,locum_range);LOCUM_LEAVE;}"));
  EXPECT_THAT(without_spaces(source.for_device("grouped")),
              HasSubstr(head + "if(a){;LOCUM_LEAVE;return;}*x=get_local_id(0);LOCUM_LEAVE;}"));
}

}  // namespace
}  // namespace locum::user
