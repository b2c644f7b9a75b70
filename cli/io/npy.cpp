// Reads and writes the elements of a .npy file.
#include "io/npy.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "io/column_choice.hpp"
#include "io/npy_header.hpp"
#include "io/utf8.hpp"

namespace locum::cli {
namespace {

float widen_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1f;
  const auto fraction = static_cast<float>(bits & 0x3ff);
  float magnitude = 0;
  if (exponent == 0x1f) {
    using Limits = std::numeric_limits<float>;
    magnitude = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
  } else {
    magnitude = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  }
  return (bits >> 15) != 0 ? -magnitude : magnitude;
}

/// Turns the stored elements that lie packed at the front of `array` into its dtype.
void decode_in_place(const NpyHeader& header, Array& array) {
  auto* bytes = static_cast<char*>(array.view().data());
  if (header.byte_swapped) {
    const bool complex = header.dtype == DType::c64 || header.dtype == DType::c128;
    const std::int64_t part = header.element_bytes / (complex ? 2 : 1);
    for (std::int64_t at = 0; at < array.size() * header.element_bytes; at += part) {
      std::reverse(bytes + at, bytes + at + part);
    }
  }
  if (header.dtype == DType::boolean) {
    for (std::uint8_t& value : array.values<std::uint8_t>()) value = value != 0 ? 1 : 0;
  } else if (header.element_bytes < size_of(header.dtype)) {
    const std::span<float> values = array.values<float>();
    // Back to front, so that no wide value lands on a narrow one still to be read.
    for (std::size_t at = values.size(); at-- > 0;) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, bytes + at * sizeof bits, sizeof bits);
      values[at] = widen_half(bits);
    }
  }
}

/// An array to fill, and the first of the file's elements that belongs in it.
struct Pick {
  Array& array;
  std::int64_t first;
  std::int64_t kept = 0;
};

/// Reads all the data. Each pick keeps every `step`th element until it is full.
void read_elements(Source& source, const NpyHeader& header, std::span<Pick> picks,
                   std::int64_t step) {
  // Every pick looks at every chunk, so many picks need long chunks.
  const std::int64_t chunk_bytes = 64 * (1024 + std::ssize(picks));
  const std::int64_t width = header.element_bytes;
  for (std::int64_t done = 0; done < header.data_bytes; done += chunk_bytes) {
    const std::int64_t size = std::min(chunk_bytes, header.data_bytes - done);
    const std::string_view chunk = source.peek(static_cast<std::size_t>(size));
    if (std::ssize(chunk) < size) source.fail("was cut short while it was being read");
    for (auto& [array, first, kept] : picks) {
      auto* out = static_cast<char*>(array.view().data());
      for (const std::int64_t room = array.size(); kept < room;) {
        const std::int64_t offset = (first + kept * step) * width - done;
        if (offset >= size) break;
        const std::int64_t count = step > 1 ? 1 : std::min(room - kept, (size - offset) / width);
        std::copy_n(chunk.data() + offset, count * width, out + kept * width);
        kept += count;
      }
    }
    source.consume(static_cast<std::size_t>(size));
  }
  if (!source.peek(1).empty()) source.warn("ignored the bytes that follow the first array");
  for (const Pick& pick : picks) decode_in_place(header, pick.array);
}

Array dense_copy(const ArrayView& view) {
  Array array(view.dtype(), view.shape());
  copy(view, array);
  return array;
}

}  // namespace

bool is_npy(Source& source) { return source.peek(npy_magic.size()).starts_with(npy_magic); }

Array read_npy(Source& source) {
  const NpyHeader header = read_npy_header(source);
  Array stored(header.dtype, header.shape);
  Pick whole{stored, 0};
  read_elements(source, header, {&whole, 1}, 1);
  if (!header.fortran_order || stored.rank() < 2) return stored;
  Dims strides;
  for (std::int64_t stride = 1; const std::int64_t length : header.shape) {
    strides.push_back(std::exchange(stride, stride * length));
  }
  return dense_copy({stored.view().data(), Layout(header.dtype, header.shape, strides)});
}

std::vector<Series> read_npy_columns(Source& source, const std::vector<std::string>& wanted,
                                     bool just_one) {
  const NpyHeader header = read_npy_header(source);
  const Dims& shape = header.shape;
  if (shape.empty() || shape.size() > 2) {
    source.fail("has the shape ", to_string(shape), "; a series needs one dimension, or two");
  }
  if (header.data_bytes == 0) source.fail("holds no values");
  const std::int64_t elements = header.data_bytes / header.element_bytes;
  const std::int64_t rows = wanted.empty() && shape[0] == 1 ? elements : shape[0];
  const std::int64_t width = elements / rows;
  const auto refuse = [&](const std::string& also) {
    source.fail("has the shape ", to_string(shape), also,
                "; choose a column with --column and a number from 1 to ", width);
  };
  if (wanted.empty() && just_one && width > 1) refuse("");
  std::vector<Series> all(wanted.empty() ? static_cast<std::size_t>(width) : wanted.size());
  std::vector<Pick> picks;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const auto index =
        wanted.empty() ? at : column_by_number(wanted[at], static_cast<std::size_t>(width));
    if (!index) refuse(" and no column " + quote(wanted[at]));
    all[at].number = static_cast<std::int64_t>(index.value_or(0)) + 1;
    all[at].values = Array(header.dtype, {rows});
    picks.push_back({all[at].values, (all[at].number - 1) * (header.fortran_order ? rows : 1)});
  }
  read_elements(source, header, picks, header.fortran_order ? 1 : width);
  return all;
}

void write_npy(OutputFile& file, const ArrayView& array) {
  const Array dense = array.contiguous() ? Array() : dense_copy(array);
  file.write(format_npy_header(array.dtype(), array.shape()));
  file.write({static_cast<const char*>(array.contiguous() ? array.data() : dense.view().data()),
              static_cast<std::size_t>(array.size() * size_of(array.dtype()))});
}

}  // namespace locum::cli
