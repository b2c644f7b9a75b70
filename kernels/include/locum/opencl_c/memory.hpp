// OpenCL C's loads, stores, copies and atomic functions.
#pragma once

#include <atomic>

#include "locum/opencl_c/operators.hpp"

namespace locum::opencl_c {

/// `address` need not be aligned.
template <class T>
LOCUM_CL_INLINE T read_bytes(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

/// Gives an array or a struct its first value.
template <class T>
LOCUM_CL_INLINE void initialize(T& variable, const std::type_identity_t<T>& value) {
  std::memcpy(&variable, &value, sizeof(T));
}

template <class T>
LOCUM_CL_INLINE T load_volatile(const volatile T& place) {
  return place;
}

template <class T>
LOCUM_CL_INLINE T store_volatile(volatile T& place, T value) {
  place = value;
  return value;
}

template <int N, class T>
LOCUM_CL_INLINE Vec<T, N> vload(const T* address) {
  Vec<T, N> vector{};
  for (int i = 0; i < N; ++i) vector.lane[i] = address[i];
  return vector;
}

template <int N, class T>
LOCUM_CL_INLINE void vstore(Vec<T, N> vector, T* address) {
  for (int i = 0; i < N; ++i) address[i] = vector.lane[i];
}

template <class T>
void strided_copy(T* to, u64 to_stride, const T* from, u64 from_stride, u64 count) {
  for (u64 i = 0; i < count; ++i) to[i * to_stride] = from[i * from_stride];
}

template <class T>
LOCUM_CL_INLINE T exchange(T, T value) {
  return value;
}

template <class T>
LOCUM_CL_INLINE T compare_exchange(T old, T expected, T value) {
  return old == expected ? value : old;
}

/// One thread runs a whole group, so local memory needs no atomic instruction.
template <auto operation, class T, class... Operands>
LOCUM_CL_INLINE T update_local(T* address, Operands... operands) {
  const T old = *address;
  *address = operation(old, operands...);
  return old;
}

/// Some standard libraries that have the rest of C++20 lack `std::atomic_ref`.
template <class T>
LOCUM_CL_INLINE std::atomic<T>& atomic_at(T* address) {
  static_assert(sizeof(std::atomic<T>) == sizeof(T));
  return *reinterpret_cast<std::atomic<T>*>(address);
}

template <auto operation, class T, class... Operands>
LOCUM_CL_INLINE T update_global(T* address, Operands... operands) {
  T old = atomic_at(address).load();
  while (!atomic_at(address).compare_exchange_weak(old, operation(old, operands...))) continue;
  return old;
}

template <class T>
LOCUM_CL_INLINE T add_global(T* address, T value) {
  return atomic_at(address).fetch_add(value);
}

LOCUM_CL_INLINE void fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }

}  // namespace locum::opencl_c
