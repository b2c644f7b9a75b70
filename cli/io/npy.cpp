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

constexpr std::int64_t chunk_bytes = std::int64_t{1} << 16;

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
  if (header.conversion == NpyHeader::Conversion::from_bool) {
    for (std::uint8_t& value : array.values<std::uint8_t>()) value = value != 0 ? 1 : 0;
  } else if (header.conversion == NpyHeader::Conversion::from_half) {
    const std::span<float> values = array.values<float>();
    // Back to front, so that no wide value lands on a narrow one still to be read.
    for (std::size_t at = values.size(); at-- > 0;) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, bytes + at * sizeof bits, sizeof bits);
      values[at] = widen_half(bits);
    }
  }
}

/// Reads all the data, and keeps every `step`th element from `first` on until `shape` is full.
Array read_elements(Source& source, const NpyHeader& header, const Dims& shape, std::int64_t first,
                    std::int64_t step) {
  Array array(header.dtype, shape);
  auto* out = static_cast<char*>(array.view().data());
  const std::int64_t width = header.element_bytes;
  const std::int64_t run = step == 1 ? array.size() : 1;  // Elements that one copy may take.
  std::int64_t kept = 0;
  for (std::int64_t done = 0; done < header.data_bytes;) {
    const std::int64_t size = std::min(chunk_bytes, header.data_bytes - done);
    const std::string_view chunk = source.peek(static_cast<std::size_t>(size));
    if (std::ssize(chunk) < size) source.fail("was cut short while it was being read");
    while (kept < array.size()) {
      const std::int64_t offset = (first + kept * step) * width - done;
      if (offset >= size) break;
      const std::int64_t count = std::min({run, array.size() - kept, (size - offset) / width});
      std::copy_n(chunk.data() + offset, count * width, out + kept * width);
      kept += count;
    }
    source.consume(static_cast<std::size_t>(size));
    done += size;
  }
  if (!source.peek(1).empty()) source.warn("ignored the bytes that follow the first array");
  decode_in_place(header, array);
  return array;
}

Array from_fortran_order(const Array& stored) {
  Dims strides;
  std::int64_t stride = 1;
  for (const std::int64_t length : stored.shape()) {
    strides.push_back(stride);
    stride *= length;
  }
  Array array(stored.dtype(), stored.shape());
  copy({stored.view().data(), Layout(stored.dtype(), stored.shape(), strides)}, array);
  return array;
}

std::int64_t choose_npy_column(const Source& source, const Dims& shape,
                               const std::optional<std::string>& column) {
  if (shape.empty() || shape.size() > 2) {
    source.fail("has the shape ", to_string(shape), "; a series needs one dimension, or two");
  }
  const std::int64_t count = shape.size() == 2 ? shape[1] : 1;
  if (!column && count == 1) return 0;
  const auto index = column_by_number(column.value_or(""), static_cast<std::size_t>(count));
  if (!index) {
    source.fail("has the shape ", to_string(shape),
                column ? " and no column " + quote(*column) : "",
                "; choose a column with --column and a number from 1 to ", count);
  }
  return static_cast<std::int64_t>(*index);
}

void write_dense(OutputFile& file, const ArrayView& array) {
  file.write({static_cast<const char*>(array.data()),
              static_cast<std::size_t>(array.size() * size_of(array.dtype()))});
}

}  // namespace

bool is_npy(Source& source) { return source.peek(npy_magic.size()).starts_with(npy_magic); }

Array read_npy(Source& source) {
  const NpyHeader header = read_npy_header(source);
  Array array = read_elements(source, header, header.shape, 0, 1);
  if (header.fortran_order && array.rank() > 1) return from_fortran_order(array);
  return array;
}

Array read_npy_column(Source& source, const std::optional<std::string>& column) {
  const NpyHeader header = read_npy_header(source);
  if (!column && header.shape.size() == 2 && header.shape[0] == 1) {
    return read_elements(source, header, {header.shape[1]}, 0, 1);
  }
  const std::int64_t index = choose_npy_column(source, header.shape, column);
  const std::int64_t rows = header.shape[0];
  if (header.shape.size() == 1 || header.fortran_order) {
    return read_elements(source, header, {rows}, index * rows, 1);
  }
  return read_elements(source, header, {rows}, index, header.shape[1]);
}

std::vector<Series> read_npy_columns(Source& source, const std::vector<std::string>& columns) {
  const Array whole = read_npy(source);
  Dims shape = whole.shape();
  if (columns.empty() && shape.size() == 2 && shape[0] == 1) shape = {shape[1]};
  if (whole.size() == 0) source.fail("holds no values");
  const std::int64_t width = shape.size() == 2 ? shape[1] : 1;
  std::vector<Series> all(columns.empty() ? static_cast<std::size_t>(width) : columns.size());
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::int64_t index =
        choose_npy_column(source, shape, columns.empty() ? std::to_string(at + 1) : columns[at]);
    const ArrayView from(whole.view().data(), Layout(whole.dtype(), {shape[0], width}));
    all[at].number = index + 1;
    all[at].values = Array(whole.dtype(), {shape[0]});
    copy({from.slice(1, index, 1).data(), Layout(whole.dtype(), {shape[0]}, {width})},
         all[at].values);
  }
  return all;
}

void write_npy(OutputFile& file, const ArrayView& array) {
  file.write(format_npy_header(array.dtype(), array.shape()));
  if (array.contiguous()) return write_dense(file, array);
  Array dense(array.dtype(), array.shape());
  copy(array, dense);
  write_dense(file, dense);
}

}  // namespace locum::cli
