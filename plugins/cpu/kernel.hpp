// What the CPU plugin asks of each kernel's folder.
#pragma once

#include "locum/plugin.hpp"
#include "pool.hpp"
#include "targets.hpp"

namespace locum::cpu {

struct Call {
  const plugin::Task& task;
  const plugin::Control& control;
  Pool& pool;
  Target target;
};

struct Kernel {
  std::string_view name;
  /// The LOCUM_VARIANT_ flags of a program. Throws an unsupported `Failure` for an unknown one.
  std::uint32_t (*flags)(std::string_view program);
  void (*run)(const Call& call);
  /// The name of its one variant, if it is not compiled for each instruction set.
  std::string_view only_variant{};
};

[[noreturn]] inline void unknown_program(std::string_view program) {
  throw plugin::Failure(LOCUM_UNSUPPORTED, "no program " + std::string(program));
}

extern const Kernel elementwise;
extern const Kernel elementwise2;
extern const Kernel gemm;
extern const Kernel matrix_profile;
extern const Kernel matrix_profile_screen;
extern const Kernel reduce;
extern const Kernel reduce2;
extern const Kernel user;

}  // namespace locum::cpu
