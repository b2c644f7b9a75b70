// Turns a screen's task into its kernels' arguments.
#include "matrix_profile/screen_pass.hpp"

#include <bit>

#include "embedded.hpp"

namespace locum::opencl {

Source screen_source(bool unrolls, std::int64_t most_rows) {
  Source source(false);
  source.define("UNROLLS", unrolls).define("MOST_ROWS", most_rows);
  source.define("MEAN", LOCUM_MP_SCREEN_MEAN).define("MEAN_LOW", LOCUM_MP_SCREEN_MEAN_LOW);
  source.define("INVERSE", LOCUM_MP_SCREEN_INVERSE);
  source.define("SLACK_BITS", std::bit_cast<std::uint32_t>(float{LOCUM_MP_SLACK_F64}));
  return source.add(embedded::matrix_profile_screen_common);
}

Source describing(Source beginning, bool in_halves) {
  beginning.define("HALVES", in_halves).define("MOST_SEGMENTS", LOCUM_MP_MOST_SEGMENTS);
  return beginning.add(embedded::matrix_profile_screen_describe);
}

ScreenPass::ScreenPass(const plugin::Task& task, int ours)
    : task_(task), ours_(ours), theirs_(LOCUM_MP_SCREEN_SIDE - ours) {
  const auto params = task.params<locum_mp_screen_params>();
  window = params.block.window;
  run = params.run;
  segments = params.segments;
  first_diagonal_ = ours == 0 ? params.block.min_diagonal : -params.block.columns;
  end_diagonal_ = ours == 0 ? params.block.columns : 1 - params.block.min_diagonal;
}

void ScreenPass::add_side(Arguments& arguments, int side) const {
  for (const int table : {int{LOCUM_MP_SAMPLES_AT}, int{LOCUM_MP_SCREEN_WINDOWS_AT}}) {
    const locum_operand& operand = task_.operand(side + table);
    arguments.operand(operand).numbers({operand.strides[0]});
  }
  arguments.numbers({windows_of(side)});
}

void ScreenPass::describe(Launcher& device, std::int64_t items, int side, CoreTable table,
                          std::int64_t first, std::int64_t step, std::int64_t count) const {
  Arguments arguments;
  add_side(arguments, side);
  arguments.buffer(table.memory).numbers({table.stride, window, run, segments, first, step, count});
  device.launch(arguments, divide_up(count, items), items);
}

Arguments ScreenPass::survivor_arguments(CoreTable rows, void* limits, CoreTable columns,
                                         void* survivors, std::int64_t first,
                                         std::int64_t words) const {
  const locum_operand& best = task_.operand(ours_ + LOCUM_MP_SCREEN_BEST_AT);
  Arguments arguments;
  add_side(arguments, ours_);
  add_side(arguments, theirs_);
  arguments.operand(best).buffer(rows.memory).buffer(limits);
  arguments.buffer(columns.memory).numbers({columns.stride}).buffer(survivors);
  return arguments.numbers({words, window, run, best.shape[0] / windows_of(ours_), first,
                            begin() - first, end() - first});
}

}  // namespace locum::opencl
