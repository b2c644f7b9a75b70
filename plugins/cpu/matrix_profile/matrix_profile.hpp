// The vectorised pieces of the matrix profile, and the operands as they see them.
#pragma once

#include <span>

#include "../../common/joint_program.hpp"
#include "kernel.hpp"
#include "locum/tasks/matrix_profile.h"

namespace locum::cpu::mp {

/// An operand of several rows, such as the moments or the steps.
template <class T>
struct Table {
  T* data;
  std::int64_t stride;

  T* operator[](std::int64_t row) const { return data + row * stride; }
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

struct GeneralSearch {
  bool raw;
  double p;
  const double* query;
  std::vector<std::int64_t> present;  ///< Where the query has no gap.
};

template <class T>
struct Sweep {
  struct Side {
    const T* samples;
    Table<const T> steps;
    const std::uint8_t* states;
    std::uint64_t* best;  ///< The last rank. Shared between threads. Null if not wanted.
    std::int64_t windows;
  };
  std::int64_t window;
  bool raw;
  std::int64_t min_diagonal;
  std::int64_t ranks;
  Side rows;
  Side columns;
  const plugin::Control& control;
};

template <class T>
struct JointSweep {
  struct Side {
    Table<const T> samples;
    Table<const T> steps;
    std::uint64_t* best;  ///< Shared between threads. Null if not wanted.
    std::int64_t windows;
  };
  std::int64_t window;
  bool raw;
  double p;
  std::int64_t min_diagonal;
  std::int64_t members;
  std::int64_t ranks;
  std::vector<plugin::Exchange> network;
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
template <class T>
void joint_tile(Target target, const JointSweep<T>& task, Range rows, Range columns);
/// `samples` can be read for a vector's length past the last window.
void general_search(Target target, const GeneralSearch& task, const double* samples,
                    std::span<double> distances);

}  // namespace locum::cpu::mp
