// The floating-point mode, by the processor's registers where they are known. Saving and setting
// the whole environment costs as much as a small kernel does, and MinGW's leaves subnormals
// flushed.
#include "platform/float_mode.hpp"

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace locum::os {

#if defined(__x86_64__) || defined(_M_X64)
namespace {

constexpr unsigned default_vector_mode = 0x1F80;
constexpr unsigned vector_flags = 0x3F;

// MSVC's code never uses the x87 unit, which serves long double elsewhere.
#ifdef __GNUC__
bool x87_is_pristine() {
  unsigned short control = 0;
  unsigned short status = 0;
  asm volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=m"(status));
  return control == 0x37F && (status & 0x3F) == 0;
}
void save_x87(std::fenv_t& to) { asm volatile("fnstenv %0" : "=m"(to)); }
void load_x87(const std::fenv_t& from) { asm volatile("fldenv %0" : : "m"(from)); }
void reset_x87() { asm volatile("fninit"); }
#else
bool x87_is_pristine() { return true; }
void save_x87(std::fenv_t&) {}
void load_x87(const std::fenv_t&) {}
void reset_x87() {}
#endif

}  // namespace

void DefaultFloatMode::enter() {
  control_ = _mm_getcsr();
  if ((control_ & ~vector_flags) != default_vector_mode) _mm_setcsr(default_vector_mode);
  has_saved_ = !x87_is_pristine();
  if (!has_saved_) return;
  save_x87(saved_);
  reset_x87();
}

void DefaultFloatMode::leave() {
  if (!x87_is_pristine()) reset_x87();
  if (has_saved_) load_x87(saved_);
  _mm_setcsr(static_cast<unsigned>(control_));
}

#elif defined(__aarch64__)
// A control register of 0 is the default. Writing it stalls the core, so that is done only at need.
void DefaultFloatMode::enter() {
  asm volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(control_), "=r"(status_));
  if (control_ != 0) asm volatile("msr fpcr, xzr" : : : "memory");
}

void DefaultFloatMode::leave() {
  std::uint64_t now = 0;
  asm volatile("mrs %0, fpcr" : "=r"(now));
  if (now != control_) asm volatile("msr fpcr, %0" : : "r"(control_) : "memory");
  asm volatile("msr fpsr, %0" : : "r"(status_) : "memory");
}

#else
void DefaultFloatMode::enter() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

void DefaultFloatMode::leave() { std::fesetenv(&saved_); }
#endif

}  // namespace locum::os
