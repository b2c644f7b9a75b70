// A C++ host of release 0.1.0, which calls every public function and prints each check that fails.
// With any argument it prints the layouts of the public types instead.
#include <cmath>

#include "layouts.hpp"
#include "own_kernel.hpp"

namespace {

using namespace locum;
using Numbers = std::vector<double>;
using Complex = std::complex<double>;

bool near(Complex actual, Complex expected) { return std::abs(actual - expected) < 1e-9; }

template <class Action>
bool throws(Outcome outcome, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.outcome() == outcome && !error.output_committed() && *error.what() != '\0';
  }
  return false;
}

void check_arrays(Runtime& runtime) {
  const Numbers four{1, 2, 3, 4};
  const ArrayView transposed(four.data(), {2, 2}, {1, 2});
  Array dense(DType::f64, {2, 2});
  copy(transposed, dense);
  CHECK(dense.values<double>()[1] == 3 && dense.contiguous() && !transposed.contiguous());
  CHECK(*transposed.slice(1, 1, 1).data<double>() == 3 && to_string(dense.shape()) == "(2, 2)");
  CHECK(throws(Outcome::bad_argument, [&] { dense.values<float>(); }));
  CHECK(throws(Outcome::bad_argument, [] { return Dims{1, 1, 1, 1, 1, 1, 1, 1, 1}; }));
  const Resident resident = runtime.upload(std::move(dense));
  CHECK(resident.view().data<double>()[2] == 2);
  CHECK(throws(Outcome::bad_argument, [&] { resident.item<double>(); }));
}

void check_names_and_devices(Runtime& runtime) {
  CHECK(to_string(DType::c128) == "c128" && to_string(Outcome::timed_out) == "timed_out");
  CHECK(to_string(DeviceType::accelerator) == "accelerator");
  CHECK(to_string(Reduction::vdot) == "vdot" && reduction_named("norm") == Reduction::norm);
  CHECK(throws(Outcome::crashed, [] { throw Error(Outcome::crashed, "the host's own"); }));
  const DeviceList list = runtime.devices();
  const auto scaler = std::ranges::find(list.devices, "scaler:0", &DeviceInfo::id);
  CHECK(scaler != list.devices.end() && scaler->type == DeviceType::gpu && scaler->f64 &&
        scaler->largest_buffer_bytes == 1 << 28);
  CHECK(to_json(list).find(version()) != std::string::npos);
}

void check_reductions(Runtime& runtime) {
  const Numbers x{1, 2, 3, 4};
  const ArrayView square(x.data(), {2, 2});
  double share = 0;
  const Control watched{.progress = [&](double fraction) { share = fraction; }};
  CHECK(reduce(runtime, Reduction::sum, x, {.control = watched}).item<double>() == 10);
  CHECK(share == 1 && reduce(runtime, Reduction::dot, x, x).item<double>() == 30);
  Numbers out(2);
  const Report report = reduce_into(runtime, Reduction::var, square, out, {.axis = 0, .ddof = 1});
  CHECK(out == Numbers{2, 2} && report.device == "cpu:0" && report.shapes.at(0) == Dims{2, 2});
  CHECK(to_json(report).find("\"kernel\": \"reduce\"") != std::string::npos);
  reduce_into(runtime, Reduction::dot, square, square, out, {.axis = -1});
  CHECK(out == Numbers{5, 25});
  const std::stop_source stop;
  stop.request_stop();
  CHECK(throws(Outcome::cancelled, [&] {
    reduce(runtime, Reduction::sum, x, {.control = {.stop = stop.get_token()}});
  }));
}

void check_expressions(Runtime& runtime) {
  const Complex z(0.5, 0.25);
  const Expression e = ArrayView(&z, {1});
  const auto is = [&](const Expression& formula, Complex expected) {
    return near(evaluate(runtime, formula + Complex()).item<Complex>(), expected);
  };
#define CHECK_FUNCTION(name) CHECK(is(name(e), std::name(z)))
  CHECK_FUNCTION(conj), CHECK_FUNCTION(real), CHECK_FUNCTION(imag), CHECK_FUNCTION(abs);
  CHECK_FUNCTION(arg), CHECK_FUNCTION(sqrt), CHECK_FUNCTION(exp), CHECK_FUNCTION(log);
  CHECK_FUNCTION(sin), CHECK_FUNCTION(cos), CHECK_FUNCTION(tan), CHECK_FUNCTION(sinh);
  CHECK_FUNCTION(cosh), CHECK_FUNCTION(tanh), CHECK_FUNCTION(asin), CHECK_FUNCTION(acos);
  CHECK_FUNCTION(atan), CHECK_FUNCTION(asinh), CHECK_FUNCTION(acosh), CHECK_FUNCTION(atanh);
  CHECK(is(-pow(e, 3) / (e - 2) * e, -std::pow(z, 3) / (z - 2.0) * z));
  CHECK(is(besselj(1, real(e)), 0.242268457674874));
  CHECK(is(hankel1(0, real(e)), {0.938469807240813, -0.444518733506707}));

  const Numbers x{1, 2};
  Numbers out(2);
  const Expression parsed = parse_expression("a + b", {{"a", x}, {"b", 1}});
  CHECK(parsed.dtype() == DType::f64 && parsed.shape() == Dims{2});
  CHECK(evaluate_into(runtime, parsed, out).kernel == "elementwise" && out == Numbers{2, 3});
  evaluate_into(runtime, "a * a", {{"a", out}}, out);
  CHECK(evaluate(runtime, "-a", {{"a", out}}).values<double>()[1] == -9);
}

void check_products(Runtime& runtime) {
  const Numbers x{1, 2, 3, 4};
  const ArrayView a(x.data(), {2, 2});
  CHECK(gemm(runtime, a, a, {.trans_a = Transpose::transpose}).values<double>()[1] == 14);
  CHECK(gemm(runtime, a, a, a, {.alpha = 2, .beta = -1}).values<double>()[3] == 40);
  Numbers c(4);
  Runtime plain_c({.backend = "old", .strict = true});
  CHECK(gemm_into(plain_c, a, a, {c.data(), {2, 2}}).device == "old:0");
  CHECK(c == Numbers{7, 10, 15, 22});
}

void check_time_series(Runtime& runtime) {
  const Numbers x{0, 1, 3, 2, 9, 1, 14, 15, 1, 2, 2, 10, 7};
  const std::vector<std::int64_t> neighbors{9, 8, 9, 1, 9, 2, 3, 4, 1, 0};
  const ProfileOptions options{.window = 4, .left_right = true};
  const Profile profile = matrix_profile(runtime, x, options);
  CHECK(profile.neighbor == neighbors && profile.left.neighbor[0] == -1 && profile.exclusion == 1);
  CHECK(matrix_profiles(runtime, x, options).at(0).neighbor == neighbors);
  CHECK(matrix_profile(runtime, x, x, {.window = 4, .raw = true}).distance == Numbers(10));
  CHECK(!matrix_profiles(runtime, x, x, {.window = 4}).at(0).self_join);

  // Copied by this program's own code, which knows only the released members.
  Profile earlier;
  earlier = matrix_profile(runtime, std::span(x).first(9), options);
  CHECK(extend(runtime, earlier, x).neighbor == neighbors);
  BlockProfile block = profile_block(runtime, x, x, {0, 0, true}, options);
  merge(block.rows, block.columns);
  CHECK(block.rows.neighbor == neighbors);

  const Finding motif = motifs(profile, 1).at(0);
  CHECK(motif.index == 1 && motif.neighbor == 8 && discords(profile, 1).at(0).index == 6);
  CHECK(chains(profile).at(0).size() >= 2 && regimes(profile, 2).arc_curve == Numbers(10, 1));
  CHECK(search(runtime, x, std::span(x).subspan(6, 4)).matches.at(0).index == 6);
  CHECK(near(occurrences(runtime, x, profile, motif).distance.at(8), motif.distance));
}

}  // namespace

int main(int argc, char**) try {
  if (argc > 1) {
    layouts::print();
    return 0;
  }
  Runtime first({.backend = "cpu", .strict = true});
  Runtime runtime(std::move(first));
  runtime = Runtime({.backend = "cpu", .strict = true, .timeout = 60, .cache = false});
  check_arrays(runtime);
  check_names_and_devices(runtime);
  check_reductions(runtime);
  check_expressions(runtime);
  check_products(runtime);
  check_time_series(runtime);
  own_kernel::check();
  return failures;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
