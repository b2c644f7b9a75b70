// Writes the source of an expression's program. It is made of fixed text and step numbers alone.
#pragma once

#include <span>
#include <vector>

#include "../../common/operands.hpp"
#include "facts.hpp"
#include "locum/tasks/elementwise_traits.hpp"
#include "source.hpp"

namespace locum::opencl::ew {

using detail::traits_of;
using Steps = std::span<const locum_ew_step>;

/// The dtype's name in OpenCL C.
std::string_view type_name(std::int32_t dtype);

/// Whether the device must have f64 for the expression with this key. For Bessel functions it need
/// not, whatever the key's end says.
bool key_needs_doubles(std::string_view key);

/// Adds `evaluate(inputs..., numbers)`, its type RESULT, and the macros that run.cl describes.
void add_expression(Source& source, const Facts& facts, Steps steps);

/// Changes whenever the text that `add_expression` writes for any steps does.
std::string generator_fingerprint(const Facts& facts);

/// Whether several copies of its code are quick to build.
bool is_short(Steps steps);

/// `width` is the number of elements that a work-item loads at a time.
Source source_for(const Facts& facts, Steps steps, std::int64_t width);

/// The bits of the numbers that the program reads from its table.
void append_numbers(Steps steps, std::vector<std::int64_t>& table);

}  // namespace locum::opencl::ew
