// The floating-point mode, with a quick path for x86-64.
#include "platform/float_mode.hpp"

namespace locum::os {

#ifdef __x86_64__
// Saving and setting the whole environment costs as much as a small kernel does.
namespace {

bool x87_is_pristine() {
  unsigned short control = 0;
  unsigned short status = 0;
  asm volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=m"(status));
  return control == 0x37F && (status & 0x3F) == 0;
}

unsigned state_if_default() {
  const unsigned state = __builtin_ia32_stmxcsr();
  return (state & ~0x3FU) == 0x1F80 && x87_is_pristine() ? state : 0;
}

void restore_default(unsigned state) {
  if (!x87_is_pristine()) std::fesetenv(FE_DFL_ENV);
  __builtin_ia32_ldmxcsr(state);
}

}  // namespace
#else
static unsigned state_if_default() { return 0; }
static void restore_default(unsigned) {}
#endif

void DefaultFloatMode::enter() {
  vector_state_ = state_if_default();
  if (vector_state_ != 0) return;
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

void DefaultFloatMode::leave() {
  if (vector_state_ != 0) return restore_default(vector_state_);
  std::fesetenv(&saved_);
}

}  // namespace locum::os
