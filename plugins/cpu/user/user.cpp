// Users' own kernels on the CPU. The stand-in is the host's code, so this only lends it threads.
#include "locum/tasks/user.h"

#include "kernel.hpp"

namespace locum::cpu {
namespace users {
namespace {

std::uint32_t flags(std::string_view program) {
  if (program.find("/stand-in=") != std::string_view::npos) return LOCUM_VARIANT_IN_PLACE;
  throw plugin::Failure(LOCUM_UNSUPPORTED,
                        "the kernel has no stand-in: give it one, or use locum_add_kernels");
}

std::int32_t share(void* context, std::int64_t pieces, void (*body)(void*, std::int64_t),
                   void* work) {
  const Call& call = *static_cast<const Call*>(context);
  try {
    call.pool.for_each(pieces, call.control, [&](std::int64_t piece) { body(work, piece); });
  } catch (const std::exception&) {
    return 1;
  }
  return 0;
}

void run(const Call& call) {
  const auto launch = call.task.params<locum_user_launch>();
  std::vector<void*> operands(call.task.operand_count());
  for (int i = 0; i < call.task.operand_count(); ++i) operands[i] = call.task.operand(i).buffer;
  const locum_user_threads threads{const_cast<Call*>(&call), call.pool.threads(), share};
  if (launch.stand_in(launch.stand_in_context, operands.data(), &threads) == 0) return;
  call.control.throw_if_cancelled();
  // This ends the call, as it must: the stand-in may have begun to write.
  throw plugin::Failure(LOCUM_BAD_ARGUMENT, "the stand-in failed");
}

}  // namespace
}  // namespace users

const Kernel user{LOCUM_USER_KERNEL, users::flags, users::run, "stand-in"};

}  // namespace locum::cpu
