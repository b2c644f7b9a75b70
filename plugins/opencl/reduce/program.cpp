// Assembles the source of a reduction from its key.
#include "reduce/program.hpp"

#include "embedded.hpp"

namespace locum::opencl::reduction {
namespace {

struct Type {
  std::string_view name;
  bool integer;
  bool wide;  ///< Whether a part has 64 bits.
  int parts;
};

constexpr std::array<Type, 12> types{{{"i8", true, false, 1},
                                      {"i16", true, false, 1},
                                      {"i32", true, false, 1},
                                      {"i64", true, true, 1},
                                      {"u8", true, false, 1},
                                      {"u16", true, false, 1},
                                      {"u32", true, false, 1},
                                      {"u64", true, true, 1},
                                      {"f32", false, false, 1},
                                      {"f64", false, true, 1},
                                      {"c64", false, false, 2},
                                      {"c128", false, true, 2}}};
constexpr std::array<std::string_view, 6> folds{"sum",     "prod",    "extreme",
                                                "moments", "squares", "dot"};

/// Defines each name as its position.
void enumerate(Source& source, std::initializer_list<std::string_view> names) {
  for (int value = 0; const std::string_view name : names) source.define(name, value++);
}

void define_constants(Source& source) {
  enumerate(source,
            {"FOLD_SUM", "FOLD_PROD", "FOLD_EXTREME", "FOLD_MOMENTS", "FOLD_SQUARES", "FOLD_DOT"});
  enumerate(source, {"OP_SUM", "OP_PROD", "OP_MIN", "OP_MAX", "OP_ARGMIN", "OP_ARGMAX", "OP_MEAN",
                     "OP_VAR", "OP_NORM", "OP_DOT", "OP_VDOT", "OP_STD"});
  enumerate(source, {"WHOLE", "SQUARES", "VALUE", "REST", "VALUE_IMAG", "REST_IMAG", "WORDS"});
  enumerate(source, {"OPERATION", "SKIP_NAN", "ITEM_BITS", "TEAM_BITS", "LEAF_BITS", "DEPTH_BITS",
                     "LANE_BITS", "COLUMNAR", "FROM_STATES", "WRITES"});
  enumerate(source, {"WRITES_STATES", "WRITES_WORDS", "WRITES_RESULTS", "WRITES_SHORT_LINES"});
  static_assert(LOCUM_REDUCE_SCALE == 0x1p64 &&
                LOCUM_REDUCE_SCALED_IMAG == 2 * LOCUM_REDUCE_SCALED);
  source.define("DEPTH", LOCUM_REDUCE_DEPTH).define("SCALED", LOCUM_REDUCE_SCALED);
}

}  // namespace

Source source_for(const Facts& facts, const Shape& shape, std::string_view program,
                  ew::Steps steps) {
  const std::string_view expression = program.substr(std::min(program.find(':'), program.size()));
  program.remove_suffix(expression.size());
  const std::size_t x_at = program.find('/') + 1;
  const std::size_t work_at = program.rfind('/') + 1;
  const auto type_at = [&](std::size_t at) {
    return std::ranges::find(types, program.substr(at, program.find_first_of(",/", at) - at),
                             &Type::name);
  };
  const auto fold = std::ranges::find(folds, program.substr(0, x_at - 1));
  const auto x = type_at(x_at);
  const auto y = type_at(std::max(x_at, program.find(',') + 1));
  const auto work = type_at(work_at);
  if (fold == folds.end() || x == types.end() || y == types.end() || work == types.end()) {
    throw plugin::Failure(LOCUM_UNSUPPORTED, "no program " + std::string(program));
  }
  const bool f64 = work->wide && !work->integer;
  facts.require(f64 || ew::key_needs_doubles(expression));

  Source source(f64);
  if (!steps.empty()) ew::add_expression(source, facts, steps);
  source.define("SCATTERED", expression.starts_with(":axes:"));
  define_constants(source);
  source.define("FOLD", fold - folds.begin());
  source.define("INTEGER", work->integer).define("PARTS", work->parts);
  source.define("X_PARTS", x->parts).define("Y_PARTS", y->parts);
  const auto name_of = [](auto type) {
    return ew::type_name(static_cast<std::int32_t>(type - types.begin()));
  };
  source.add("typedef ").add(name_of(x)).add(" X;\ntypedef ").add(name_of(y)).add(" Y;\n");
  source.add(x->wide ? "#define KEY long\n#define KEY_MAX LONG_MAX\n"
                     : "#define KEY int\n#define KEY_MAX INT_MAX\n");
  source.define("ITEMS", shape.teams ? shape.items : 0).define("LEVELS", shape.most_leaf_bits());
  const bool unrolls = shape.unrolls && ew::is_short(steps) && !expression.starts_with(":axes:");
  source.define("UNROLLS", unrolls).define("SIMULATOR", facts.simulator);
  source.add(unrolls ? "#define UNROLLED _Pragma(\"unroll\")\n"
                     : "#define UNROLLED _Pragma(\"unroll 1\")\n");
  source.add(embedded::reduce_numbers).add(embedded::reduce_folds);
  source.add(expression.empty() ? embedded::reduce_input : embedded::reduce_fused);
  return source.add(embedded::reduce_pass);
}

}  // namespace locum::opencl::reduction
