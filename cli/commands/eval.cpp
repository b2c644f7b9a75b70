// `locum eval`: an expression over arrays in files.
#include "commands/array_output.hpp"
#include "commands/commands.hpp"
#include "locum/text.hpp"

namespace locum::cli {

ExitStatus eval(Context& context, const EvalFlags& flags) {
  if (flags.words.empty()) refuse("an expression is required; see locum eval --help");
  OutputFile* out = context.open_output(flags.out);
  std::vector<Array> arrays;
  std::vector<NamedOperand> operands;
  for (const std::string& word : std::span(flags.words).subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals + 1 == word.size()) {
      refuse(
          detail::concat('\'', word, "' is not NAME=FILE; an expression with spaces needs quotes"));
    }
    const std::string path = word.substr(equals + 1);
    const Array& array = arrays.emplace_back(context.read_array(path));
    try {
      operands.push_back({word.substr(0, equals), array});
    } catch (const Error& error) {
      refuse(detail::concat(path, ": ", error.what()));
    }
  }
  const Resident result =
      evaluate(context.runtime(), flags.words.front(), operands, {context.control()});
  context.set_report(result.report());
  write_or_print(context, result.view(context.control()), out);
  return done;
}

}  // namespace locum::cli
