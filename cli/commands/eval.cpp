// `locum eval`: an expression over arrays in files.
#include "commands/array_output.hpp"
#include "commands/commands.hpp"
#include "locum/text.hpp"

namespace locum::cli {

ExitStatus eval(Context& context, const EvalFlags& flags) {
  if (flags.words.empty()) refuse("an expression is required; see locum eval --help");
  const ReductionFlags& how = flags.how;
  if (!flags.reduction && (!how.axes.empty() || how.skip_nan || how.ddof != 0))
    refuse("--axis, --skip-nan and --ddof need --reduce");
  const Reduction reduction = reduction_named(flags.reduction.value_or("sum"));
  OutputFile* out = context.open_output(flags.out);
  std::vector<Array> arrays;
  std::vector<NamedOperand> operands;
  for (const std::string& word : std::span(flags.words).subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals + 1 == word.size()) {
      refuse(
          detail::concat('\'', word, "' is not NAME=FILE; an expression with spaces needs quotes"));
    }
    operands.push_back(
        {word.substr(0, equals), arrays.emplace_back(context.read_array(word.substr(equals + 1)))});
  }
  const Resident result =
      flags.reduction
          ? reduce_expression(context.runtime(), reduction,
                              parse_expression(flags.words.front(), operands), how.options(context),
                              how.several_axes())
          : evaluate(context.runtime(), flags.words.front(), operands, {context.control()});
  context.set_report(result.report());
  write_or_print(context, result.view(context.control()), out);
  return done;
}

}  // namespace locum::cli
