// Writes the source of an expression's program. It is made of fixed text and step numbers alone.
#pragma once

#include <span>
#include <vector>

#include "facts.hpp"
#include "locum/tasks/elementwise_traits.hpp"
#include "source.hpp"

namespace locum::opencl::ew {

using detail::traits_of;
using Steps = std::span<const locum_ew_step>;

/// `width` is the number of elements that a work-item loads at a time.
Source source_for(const Facts& facts, Steps steps, std::int64_t width);

/// The bits of the numbers that the program reads from its table.
void append_numbers(Steps steps, std::vector<std::int64_t>& table);

}  // namespace locum::opencl::ew
