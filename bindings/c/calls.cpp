// The C functions that run something.
#include "handles.hpp"

using namespace locum;
using namespace locum::c;

namespace {

template <class Item, class Field>
void keep_column(locum_result& result, const std::string& name, const std::vector<Item>& items,
                 Field Item::*field) {
  std::vector<Field> column(items.size());
  std::ranges::transform(items, column.begin(), field);
  result.keep(name, std::move(column));
}

void keep_findings(locum_result& result, const std::string& prefix,
                   const std::vector<Finding>& findings) {
  keep_column(result, prefix + "index", findings, &Finding::index);
  keep_column(result, prefix + "neighbor", findings, &Finding::neighbor);
  keep_column(result, prefix + "distance", findings, &Finding::distance);
}

void keep_neighbors(locum_result& result, const std::string& prefix, Neighbors& neighbors) {
  result.keep(prefix + "distance", std::move(neighbors.distance));
  result.keep(prefix + "neighbor", std::move(neighbors.neighbor));
}

std::optional<std::int64_t> optional_of(const std::int64_t* value) {
  return value == nullptr ? std::nullopt : std::optional(*value);
}

Transpose transpose_of(std::int32_t value) {
  if (value < LOCUM_AS_IS || value > LOCUM_CONJUGATE_TRANSPOSE)
    refuse("a transpose is not 0, 1 or 2");
  return static_cast<Transpose>(value);
}

std::complex<double> number_of(const double* parts, double otherwise) {
  return parts == nullptr ? otherwise : std::complex(parts[0], parts[1]);
}

const Resident& value_of(const locum_result* array) {
  const std::optional<Resident>& value = required(array, "the array")->value;
  if (!value) refuse("the result has no value");
  return *value;
}

std::vector<NamedOperand> operands_of(size_t count, const char* const* names,
                                      const locum_array* const* operands) {
  std::vector<NamedOperand> named;
  for (std::size_t i = 0; i < count; ++i) {
    const char* name = required(required(names, "the list of names")[i], "a name");
    named.push_back({name, input_of(required(operands, "the list of operands")[i], name)});
  }
  return named;
}

ReduceOptions reduce_options_of(const locum_reduce_options& from, const locum_call* call) {
  return {.axis = optional_of(from.axis),
          .skip_nan = from.skip_nan != 0,
          .keep_dims = from.keep_dims != 0,
          .ddof = from.ddof,
          .control = control_of(call)};
}

}  // namespace

locum_outcome locum_runtime_wait(locum_runtime* runtime, const locum_call* call,
                                 locum_result** result) {
  return guarded(result, [&](locum_result&) { runtime_of(runtime).wait(control_of(call)); });
}

locum_outcome locum_devices(locum_runtime* runtime, const locum_call* call, locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    made.json = to_json(runtime_of(runtime).devices(control_of(call)));
  });
}

locum_outcome locum_doctor(locum_runtime* runtime, const locum_call* call, locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    made.json = to_json(doctor(runtime_of(runtime), control_of(call)));
  });
}

locum_outcome locum_upload(locum_runtime* runtime, const locum_array* data, const locum_call* call,
                           locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    const Control control = control_of(call);
    made.keep(runtime_of(runtime).upload(input_of(data, "the data").view(control), control));
  });
}

locum_outcome locum_slice(const locum_result* array, int32_t axis, int64_t first, int64_t count,
                          int64_t step, locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    if (axis < 0) refuse("a slice's axis is negative");
    made.keep(value_of(array).slice(static_cast<std::size_t>(axis), first, count, step));
  });
}

locum_outcome locum_reshape(const locum_result* array, int32_t rank, const int64_t* shape,
                            locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    made.keep(value_of(array).reshape(dims_of(shape, rank)));
  });
}

locum_outcome locum_transpose(const locum_result* array, int32_t count, const int64_t* axes,
                              locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    made.keep(value_of(array).transpose(dims_of(axes, count)));
  });
}

locum_outcome locum_broadcast(const locum_result* array, int32_t rank, const int64_t* shape,
                              locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    made.keep(value_of(array).broadcast_to(dims_of(shape, rank)));
  });
}

locum_outcome locum_matrix_profile(locum_runtime* runtime, const locum_array* series,
                                   const locum_array* against, const locum_profile_options* options,
                                   const locum_call* call, locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    const locum_profile_options from = sized(options);
    const ProfileOptions chosen{.window = from.window,
                                .exclusion = optional_of(from.exclusion),
                                .raw = from.raw != 0,
                                .left_right = from.left_right != 0,
                                .control = control_of(call)};
    const Input rows = input_of(series, "the series");
    Profile profile = against == nullptr ? matrix_profile(runtime_of(runtime), rows, chosen)
                                         : matrix_profile(runtime_of(runtime), rows,
                                                          input_of(against, "against"), chosen);
    made.report = profile.report;
    keep_findings(made, "motif_", motifs(profile, from.motifs));
    keep_findings(made, "discord_", discords(profile, from.discords));
    keep_neighbors(made, "", profile);
    keep_neighbors(made, "left_", profile.left);
    keep_neighbors(made, "right_", profile.right);
  });
}

locum_outcome locum_search(locum_runtime* runtime, const locum_array* series,
                           const locum_array* query, const locum_search_options* options,
                           const locum_call* call, locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    const locum_search_options from = sized(options);
    if (from.reserved != 0) refuse("a reserved field is not 0");
    Search found = search(
        runtime_of(runtime), input_of(series, "the series"), input_of(query, "the query"),
        {.top = from.top == 0 ? 1 : from.top, .raw = from.raw != 0, .control = control_of(call)});
    made.report = std::move(found.report);
    made.keep("distance", std::move(found.distance));
    keep_column(made, "match_index", found.matches, &Match::index);
    keep_column(made, "match_distance", found.matches, &Match::distance);
  });
}

locum_outcome locum_reduce(locum_runtime* runtime, const char* reduction, const locum_array* x,
                           const locum_array* y, const locum_array* out,
                           const locum_reduce_options* options, const locum_call* call,
                           locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    const ReduceOptions chosen = reduce_options_of(sized(options), call);
    const Reduction which = reduction_named(required(reduction, "the reduction"));
    const auto run = [&](const auto&... inputs) {
      if (out == nullptr) return made.keep(reduce(runtime_of(runtime), which, inputs..., chosen));
      made.report = reduce_into(runtime_of(runtime), which, inputs..., output_of(out), chosen);
    };
    y == nullptr ? run(input_of(x, "x")) : run(input_of(x, "x"), input_of(y, "y"));
  });
}

locum_outcome locum_evaluate(locum_runtime* runtime, const char* expression, size_t count,
                             const char* const* names, const locum_array* const* operands,
                             const locum_array* out, const locum_call* call,
                             locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    const std::vector<NamedOperand> named = operands_of(count, names, operands);
    const char* text = required(expression, "the expression");
    const EvaluateOptions chosen{control_of(call)};
    if (out == nullptr) return made.keep(evaluate(runtime_of(runtime), text, named, chosen));
    made.report = evaluate_into(runtime_of(runtime), text, named, output_of(out), chosen);
  });
}

locum_outcome locum_reduce_expression(locum_runtime* runtime, const char* reduction,
                                      const char* expression, size_t count,
                                      const char* const* names, const locum_array* const* operands,
                                      int32_t axis_count, const int64_t* axes,
                                      const locum_array* out, const locum_reduce_options* options,
                                      const locum_call* call, locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    const Reduction which = reduction_named(required(reduction, "the reduction"));
    const Expression x = parse_expression(required(expression, "the expression"),
                                          operands_of(count, names, operands));
    const ReduceOptions chosen = reduce_options_of(sized(options), call);
    std::optional<Dims> listed;
    if (axes != nullptr || axis_count != 0) listed = dims_of(axes, axis_count);
    Runtime& on = runtime_of(runtime);
    if (out == nullptr) return made.keep(reduce_expression(on, which, x, chosen, listed));
    made.report = reduce_expression_into(on, which, x, output_of(out), chosen, listed);
  });
}

locum_outcome locum_gemm(locum_runtime* runtime, const locum_array* a, const locum_array* b,
                         const locum_array* c, const locum_array* out,
                         const locum_gemm_options* options, const locum_call* call,
                         locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    const locum_gemm_options from = sized(options);
    const GemmOptions chosen{.trans_a = transpose_of(from.trans_a),
                             .trans_b = transpose_of(from.trans_b),
                             .alpha = number_of(from.alpha, 1),
                             .beta = number_of(from.beta, 0),
                             .control = control_of(call)};
    const Input left = input_of(a, "a");
    const Input right = input_of(b, "b");
    if (c != nullptr && out != nullptr) refuse("give c or out, and not both");
    if (c != nullptr)
      return made.keep(gemm(runtime_of(runtime), left, right, input_of(c, "c"), chosen));
    if (out == nullptr) return made.keep(gemm(runtime_of(runtime), left, right, chosen));
    made.report = gemm_into(runtime_of(runtime), left, right, output_of(out), chosen);
  });
}
