// `locum gemm`: a matrix product, from files.
#include <charconv>

#include "commands/array_output.hpp"
#include "commands/commands.hpp"
#include "locum/text.hpp"
#include "platform/numbers.hpp"

namespace locum::cli {
namespace {

/// Takes a number from the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  const bool plus = text.starts_with('+') && !text.starts_with("+-");
  double value = 0;
  const auto [end, error] = os::from_chars(text.data() + plus, text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

/// Reads "2", "-0.5j", "1+2i" or, as Python prints it, "(1+2j)".
std::complex<double> parse_factor(const char* flag, const std::string& given) {
  std::string_view text = given;
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const auto only_unit_is_left = [&] { return text == "i" || text == "j"; };
  const auto first = take_number(text);
  if (first && text.empty()) return *first;
  if (first && only_unit_is_left()) return {0, *first};
  if (first && (text.starts_with('+') || text.starts_with('-'))) {
    if (const auto second = take_number(text); second && only_unit_is_left())
      return {*first, *second};
  }
  refuse(detail::concat(flag, ": '", given, "' is not a number such as 2, -0.5 or 1+2j"));
}

Transpose transpose_of(const std::string& letter) {
  return letter == "n"   ? Transpose::none
         : letter == "t" ? Transpose::transpose
                         : Transpose::conjugate_transpose;
}

/// The least type that holds every operand and factor. Integers count as f64.
DType common_type(const std::vector<Array>& operands, const GemmOptions& options) {
  bool complex = options.alpha.imag() != 0 || options.beta.imag() != 0;
  bool single = true;
  for (const Array& operand : operands) {
    complex = complex || operand.dtype() == DType::c64 || operand.dtype() == DType::c128;
    single = single && (operand.dtype() == DType::f32 || operand.dtype() == DType::c64);
  }
  if (complex) return single ? DType::c64 : DType::c128;
  return single ? DType::f32 : DType::f64;
}

template <class Real>
void widen(const Array& from, Real* to, bool complex) {
  with_type(from.dtype(), [&]<class From>(From) {
    for (const From value : from.values<From>()) {
      *to++ = static_cast<Real>(std::real(value));
      if (complex) *to++ = static_cast<Real>(std::imag(value));
    }
  });
}

Array widened(Array from, DType type) {
  if (from.dtype() == type) return from;
  Array to(type, from.shape());
  if (type == DType::c64) {
    widen(from, static_cast<float*>(to.view().data()), true);
  } else {
    widen(from, static_cast<double*>(to.view().data()), type == DType::c128);
  }
  return to;
}

/// A table of one column is read as a vector, so a vector is a column wherever that fits.
ArrayView as_matrix(const Array& array) {
  if (array.rank() != 1) return array.view();
  return {array.view().data(), Layout(array.dtype(), {array.size(), 1})};
}

}  // namespace

ExitStatus multiply(Context& context, const GemmFlags& flags) {
  const GemmOptions options{transpose_of(flags.trans_a), transpose_of(flags.trans_b),
                            parse_factor("--alpha", flags.alpha),
                            parse_factor("--beta", flags.beta.value_or("0")), context.control()};
  if (options.beta != 0.0 && !flags.c) refuse("--beta is not 0, so it needs --c");
  if (flags.c && !flags.beta) tell("warning", "--c has no effect without --beta");
  OutputFile* out = context.open_output(flags.out);
  std::vector<Array> operands;
  operands.push_back(context.read_array(flags.a));
  operands.push_back(context.read_array(flags.b));
  if (flags.c) operands.push_back(context.read_array(*flags.c));
  const DType type = common_type(operands, options);
  for (Array& operand : operands) operand = widened(std::move(operand), type);

  const ArrayView b = as_matrix(operands[1]);
  const std::size_t from_end = options.trans_b == Transpose::none ? 2 : 1;
  const bool a_is_row = operands[0].rank() == 1 && options.trans_a == Transpose::none &&
                        b.rank() >= 2 && b.shape()[b.rank() - from_end] != 1;
  const auto matrix = [&](std::size_t index) -> ArrayView {
    return a_is_row ? operands[index].view() : as_matrix(operands[index]);
  };
  const Resident result = flags.c
                              ? gemm(context.runtime(), matrix(0), matrix(1), matrix(2), options)
                              : gemm(context.runtime(), matrix(0), matrix(1), options);
  context.set_report(result.report());
  write_or_print(context, result.view(), out);
  return done;
}

}  // namespace locum::cli
