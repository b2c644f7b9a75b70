// The vectorised pieces of the matrix profile, and the operands as they see them.
#pragma once

#include "kernel.hpp"
#include "locum/tasks/matrix_profile.h"

namespace locum::cpu::mp {

/// An operand of several rows, such as the moments or the steps.
template <class T>
struct Table {
  T* data;
  std::int64_t stride;

  T* operator[](int row) const { return data + row * stride; }
};

struct Range {
  std::int64_t begin;
  std::int64_t end;

  std::int64_t size() const { return end - begin; }
};

template <class T>
struct Prepare {
  std::int64_t window;
  const T* samples;
  Table<double> moments;
};

template <class T>
struct Finish {
  struct Side {
    const T* samples;
    Table<const double> moments;
  };
  std::int64_t window;
  bool raw;
  Side rows;
  Side columns;
  const std::int64_t* neighbor;
  double* distance;
};

template <class T>
struct Search {
  std::int64_t window;
  bool raw;
  const T* samples;
  const double* query;
  double* distance;
};

template <class T>
struct Sweep {
  struct Side {
    const T* samples;
    Table<const T> steps;
    const std::uint8_t* states;
    std::uint64_t* best;  ///< Shared between threads. Null if not wanted.
  };
  std::int64_t window;
  bool raw;
  std::int64_t min_diagonal;
  Side rows;
  Side columns;
  const plugin::Control& control;
};

/// A tile's sides are at most this long, so that an index within one is exact as a float.
inline constexpr std::int64_t longest_tile_side = std::int64_t{1} << 20;

template <class T>
void prepare(Target target, const Prepare<T>& task, Range windows);
template <class T>
void finish(Target target, const Finish<T>& task, Range windows);
template <class T>
void search(Target target, const Search<T>& task, Range windows);
template <class T>
void sweep_tile(Target target, const Sweep<T>& task, Range rows, Range columns);

}  // namespace locum::cpu::mp
