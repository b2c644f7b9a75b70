// `locum reduce`: from one or two arrays to a number, or to a smaller array.
#include "commands/array_output.hpp"
#include "commands/commands.hpp"

namespace locum::cli {
namespace {

/// Scripts rely on this command's reading booleans as u8.
ArrayView as_counts(const Array& array) {
  if (array.dtype() != DType::boolean) return array;
  return {array.view().data(), Layout(DType::u8, array.shape())};
}

}  // namespace

ReduceOptions ReductionFlags::options(const Context& context) const {
  return {.axis = axes.size() == 1 ? std::optional(axes.front()) : std::nullopt,
          .skip_nan = skip_nan,
          .ddof = ddof,
          .control = context.control()};
}

std::optional<Dims> ReductionFlags::several_axes() const {
  return axes.size() > 1 ? std::optional(Dims(axes)) : std::nullopt;
}

ExitStatus reduce_files(Context& context, const ReduceFlags& flags) {
  const Reduction reduction = reduction_named(flags.operation);
  const bool needs_two = reduction == Reduction::dot || reduction == Reduction::vdot;
  if (needs_two != flags.second_file.has_value()) {
    refuse(flags.operation + (needs_two ? " takes two files" : " takes one file"));
  }
  if (needs_two && flags.how.axes.size() > 1)
    refuse(flags.operation + " takes one axis; for more, use locum eval 'x*y' --reduce sum");
  OutputFile* out = context.open_output(flags.out);
  const Array x = context.read_array(flags.file);
  const ReduceOptions options = flags.how.options(context);
  const Resident result = needs_two
                              ? reduce(context.runtime(), reduction, as_counts(x),
                                       as_counts(context.read_array(*flags.second_file)), options)
                              : reduce_expression(context.runtime(), reduction, as_counts(x),
                                                  options, flags.how.several_axes());
  context.set_report(result.report());
  write_or_print(context, result.view(), out);
  return done;
}

}  // namespace locum::cli
