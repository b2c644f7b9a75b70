// Prints the size of each released type, and the offset and size of each public member.
#pragma once

#include <locum/c_api.h>
#include <locum/tasks/elementwise.h>
#include <locum/tasks/gemm.h>
#include <locum/tasks/matrix_profile.h>
#include <locum/tasks/reduce.h>

#include <cstdio>
#include <locum/kernel.hpp>
#include <locum/locum.hpp>

namespace layouts {

using namespace locum;

template <class Type, class Owner, class Member>
void print_member(Member Owner::*member) {
  union Unconstructed {
    Unconstructed() {}
    ~Unconstructed() {}
    Type value;
  } storage;
  const auto* start = reinterpret_cast<const char*>(&storage);
  const auto* place = reinterpret_cast<const char*>(&(storage.value.*member));
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some members are pointers.
  std::printf(" %td+%zu", place - start, sizeof(Member));
}

template <class Type, class... Members>
void print_type(const char* name, Members... members) {
  std::printf("%s %zu", name, sizeof(Type));
  (print_member<Type>(members), ...);
  std::puts("");
}

#define LAYOUT(Type, ...)              \
  {                                    \
    using T = Type;                    \
    print_type<T>(#Type, __VA_ARGS__); \
  }

inline void print() {
  print_type<Dims>("Dims");
  print_type<Layout>("Layout");
  print_type<ArrayView>("ArrayView");
  print_type<Array>("Array");
  print_type<Error>("Error");
  print_type<Runtime>("Runtime");
  print_type<Resident>("Resident");
  print_type<Input>("Input");
  print_type<Buffer>("Buffer");
  print_type<Stage>("Stage");
  print_type<Job>("Job");
  print_type<Expression>("Expression");
  LAYOUT(Attempt, &T::device, &T::variant, &T::outcome, &T::code, &T::message, &T::seconds,
         &T::count, &T::remembered);
  LAYOUT(Report, &T::kernel, &T::device, &T::variant, &T::seconds, &T::dtype, &T::shapes,
         &T::attempts, &T::stages, &T::devices);
  LAYOUT(Report::Stage, &T::name, &T::device, &T::variant, &T::seconds);
  LAYOUT(Report::Device, &T::id, &T::name, &T::driver);
  LAYOUT(RuntimeOptions, &T::backend, &T::strict, &T::plugin_path, &T::threads, &T::timeout,
         &T::isolation, &T::cache_dir, &T::log_level, &T::use_environment, &T::cache,
         &T::worker_path, &T::log_sink, &T::rest, &T::variant);
  LAYOUT(Control, &T::deadline, &T::stop, &T::progress);
  LAYOUT(DeviceInfo, &T::id, &T::name, &T::driver, &T::type, &T::f64, &T::memory_bytes,
         &T::largest_buffer_bytes, &T::resting_seconds, &T::losses, &T::last_failure);
  LAYOUT(DeviceList, &T::devices, &T::skipped);
  LAYOUT(Diagnosis, &T::devices, &T::programs, &T::healthy);
  LAYOUT(Diagnosis::Program, &T::kernel, &T::key, &T::attempts, &T::device, &T::variant);
  LAYOUT(Operand, &T::view, &T::access, &T::buffer);
  LAYOUT(Task, &T::params, &T::operands, &T::operations);
  LAYOUT(Work, &T::operations, &T::bytes);
  LAYOUT(Sample, &T::results, &T::seed, &T::effort);
  LAYOUT(Case, &T::name, &T::stage, &T::verify);
  LAYOUT(Program, &T::kernel, &T::key, &T::cases, &T::helper);
  LAYOUT(StageOptions, &T::name, &T::writes_callers_memory);
  LAYOUT(NamedOperand, &T::name, &T::value);
  LAYOUT(EvaluateOptions, &T::control);
  LAYOUT(GemmOptions, &T::trans_a, &T::trans_b, &T::alpha, &T::beta, &T::control);
  LAYOUT(ReduceOptions, &T::axis, &T::skip_nan, &T::keep_dims, &T::ddof, &T::control);
  LAYOUT(ProfileOptions, &T::window, &T::exclusion, &T::raw, &T::left_right, &T::control);
  LAYOUT(Neighbors, &T::distance, &T::neighbor);
  LAYOUT(Profile, &T::distance, &T::left, &T::right, &T::constant, &T::first, &T::window,
         &T::exclusion, &T::self_join, &T::raw, &T::report);
  LAYOUT(BlockPlace, &T::first_row, &T::first_column, &T::self_join);
  LAYOUT(BlockProfile, &T::rows, &T::columns);
  LAYOUT(Finding, &T::index, &T::neighbor, &T::distance);
  LAYOUT(Regimes, &T::boundaries, &T::arc_curve);
  LAYOUT(SearchOptions, &T::top, &T::raw, &T::control);
  LAYOUT(Match, &T::index, &T::distance);
  LAYOUT(Search, &T::distance, &T::matches, &T::report);
  LAYOUT(OccurrenceOptions, &T::top, &T::radius, &T::control);
  LAYOUT(locum_status, &T::struct_size, &T::code, &T::flags, &T::message, &T::message_capacity);
  LAYOUT(locum_host, &T::struct_size, &T::context, &T::version, &T::cache_dir, &T::threads, &T::log,
         &T::cache_load, &T::cache_store);
  LAYOUT(locum_unit, &T::struct_size, &T::name, &T::environment);
  LAYOUT(locum_device, &T::struct_size, &T::name, &T::driver, &T::key, &T::type, &T::flags,
         &T::memory_bytes, &T::largest_buffer_bytes);
  LAYOUT(locum_variant, &T::struct_size, &T::name, &T::fingerprint, &T::flags, &T::speed);
  LAYOUT(locum_operand, &T::struct_size, &T::buffer, &T::offset, &T::dtype, &T::access, &T::rank,
         &T::shape, &T::strides);
  LAYOUT(locum_task, &T::struct_size, &T::kernel, &T::program, &T::params, &T::params_size,
         &T::operands, &T::operand_count, &T::flags);
  LAYOUT(locum_control, &T::struct_size, &T::context, &T::progress, &T::cancelled);
  LAYOUT(locum_plugin, &T::struct_size, &T::abi_version, &T::flags, &T::name, &T::create,
         &T::destroy, &T::list_devices, &T::list_variants, &T::run, &T::allocate, &T::free,
         &T::write, &T::read, &T::list_units);
  LAYOUT(locum_array, &T::struct_size, &T::data, &T::dtype, &T::rank, &T::shape, &T::strides,
         &T::resident);
  LAYOUT(locum_call, &T::struct_size, &T::seconds, &T::stop, &T::progress, &T::context);
  LAYOUT(locum_runtime_options, &T::struct_size, &T::backend, &T::plugin_path, &T::cache_dir,
         &T::worker_path, &T::timeout, &T::threads, &T::strict, &T::isolation, &T::cache,
         &T::use_environment, &T::log_level, &T::log, &T::log_context);
  LAYOUT(locum_profile_options, &T::struct_size, &T::window, &T::exclusion, &T::motifs,
         &T::discords, &T::raw, &T::left_right);
  LAYOUT(locum_search_options, &T::struct_size, &T::top, &T::raw, &T::reserved);
  LAYOUT(locum_reduce_options, &T::struct_size, &T::axis, &T::ddof, &T::skip_nan, &T::keep_dims);
  LAYOUT(locum_gemm_options, &T::struct_size, &T::alpha, &T::beta, &T::trans_a, &T::trans_b);
  LAYOUT(locum_ew_step, &T::operation, &T::dtype, &T::first, &T::second, &T::real, &T::imag);
  LAYOUT(locum_gemm_params, &T::alpha, &T::beta, &T::conjugate_a, &T::conjugate_b);
  LAYOUT(locum_mp_params, &T::window, &T::raw, &T::rows, &T::columns, &T::min_diagonal, &T::batch,
         &T::period);
  LAYOUT(locum_reduce_params, &T::operation, &T::work_type, &T::skip_nan, &T::tree, &T::ddof,
         &T::span, &T::first, &T::count);
}

}  // namespace layouts
