// `locum reduce`: from one or two arrays to a number, or to a smaller array.
#include "commands/array_output.hpp"
#include "commands/commands.hpp"

namespace locum::cli {

ExitStatus reduce_files(Context& context, const ReduceFlags& flags) {
  const Reduction reduction = reduction_named(flags.operation);
  const bool needs_two = reduction == Reduction::dot || reduction == Reduction::vdot;
  if (needs_two != flags.second_file.has_value()) {
    refuse(flags.operation + (needs_two ? " takes two files" : " takes one file"));
  }
  OutputFile* out = context.open_output(flags.out);
  const Array x = context.read_array(flags.file);
  const ReduceOptions options{.axis = flags.axis,
                              .skip_nan = flags.skip_nan,
                              .ddof = flags.ddof,
                              .control = context.control()};
  const Resident result = needs_two ? reduce(context.runtime(), reduction, x,
                                             context.read_array(*flags.second_file), options)
                                    : reduce(context.runtime(), reduction, x, options);
  context.set_report(result.report());
  write_or_print(context, result.view(), out);
  return done;
}

}  // namespace locum::cli
