// Parses and writes the header of a .npy file.
#include "io/npy_header.hpp"

#include <bit>
#include <charconv>

#include "io/utf8.hpp"
#include "platform/compiler.hpp"

namespace locum::cli {
namespace {

constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's code for each `DType`, in its order.
constexpr std::array<std::string_view, 13> type_codes{"i1", "i2", "i4", "i8", "u1",  "u2", "u4",
                                                      "u8", "f4", "f8", "c8", "c16", "b1"};

[[noreturn]] void refuse_type(const Source& source, std::string_view what) {
  source.fail("holds ", what, ", which locum does not read; save an array of plain numbers, ",
              "for example with astype(\"float64\")");
}

std::string_view name_of_refused(std::string_view code) {
  if (code == "f12" || code == "f16") return "long double values";
  if (code == "c24" || code == "c32") return "complex long double values";
  if (code.starts_with('O')) return "Python objects";
  if (code.starts_with('S') || code.starts_with('U')) return "strings";
  if (code.starts_with('M') || code.starts_with('m')) return "datetime or timedelta values";
  if (code.starts_with('V')) return "structured records";
  return "an unknown type";
}

void set_type(const Source& source, NpyHeader& header, std::string_view descr) {
  std::string_view code = descr;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  header.byte_swapped = descr.starts_with(native_order == '<' ? '>' : '<');
  const bool is_half = code == "f2";
  const auto* found = std::ranges::find(type_codes, is_half ? "f4" : code);
  if (found == type_codes.end()) {
    refuse_type(source, detail::concat(name_of_refused(code), " (", quote(descr), ")"));
  }
  header.dtype = static_cast<DType>(found - type_codes.begin());
  header.element_bytes = is_half ? 2 : size_of(header.dtype);
}

[[noreturn]] void refuse_damaged(const Source& source, std::string_view text) {
  source.fail("the .npy header is damaged at ", quote(text), "; save the array again");
}

Dims parse_shape(const Source& source, std::string_view text) {
  Dims shape;
  while (!text.empty()) {
    if (shape.size() == max_rank) source.fail("has more than ", max_rank, " dimensions");
    std::string_view item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    if (item.ends_with('L')) item.remove_suffix(1);  // Python 2 wrote long integers so.
    std::int64_t length = -1;
    const char* last = item.data() + item.size();
    if (std::from_chars(item.data(), last, length).ptr != last || length < 0) {
      refuse_damaged(source, item);
    }
    shape.push_back(length);
  }
  return shape;
}

/// The dictionary has three entries, in any order. Once they are cut out, only commas may be left.
NpyHeader parse_dictionary(const Source& source, std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  std::ranges::replace(text, '"', '\'');
  const auto cut = [&](std::string_view opening, std::string_view closing) {
    const std::size_t at = text.find(opening);
    const std::size_t end = at == std::string::npos ? at : text.find(closing, at + opening.size());
    if (end == std::string::npos) refuse_damaged(source, text);
    std::string between = text.substr(at + opening.size(), end - at - opening.size());
    text.erase(at, end + closing.size() - at);
    return between;
  };
  if (text.find("'descr':[") != std::string::npos) refuse_type(source, "structured records");
  NpyHeader header;
  header.fortran_order = text.find("'fortran_order':True") != std::string::npos;
  cut(header.fortran_order ? "'fortran_order':True" : "'fortran_order':False", "");
  set_type(source, header, cut("'descr':'", "'"));
  header.shape = parse_shape(source, cut("'shape':(", ")"));
  if (text != "{,,}" && text != "{,,,}") refuse_damaged(source, text);
  return header;
}

std::string_view take_bytes(Source& source, std::size_t count) {
  const std::string_view bytes = source.peek(count);
  if (bytes.size() < count) source.fail("ends inside its .npy header; the file was cut short");
  source.consume(count);
  return bytes.substr(0, count);
}

std::string_view take_dictionary(Source& source) {
  const std::string_view version =
      take_bytes(source, npy_magic.size() + 2).substr(npy_magic.size());
  const int major = static_cast<unsigned char>(version[0]);
  const int minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    source.fail("is .npy version ", major, ".", minor, "; locum reads 1.0, 2.0 and 3.0");
  }
  std::size_t length = 0;
  int shift = 0;
  for (const char byte : take_bytes(source, major == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
  }
  if (length > max_header_bytes) {
    source.fail("its .npy header claims ", length, " bytes; the limit is ", max_header_bytes);
  }
  return take_bytes(source, length);
}

std::int64_t count_data_bytes(const Source& source, const NpyHeader& header) {
  // Lengths beside a zero must fit too, because strides are made from them.
  std::int64_t reach = size_of(header.dtype);
  std::int64_t bytes = header.element_bytes;
  for (const std::int64_t length : header.shape) {
    if (os::multiply_overflows(reach, std::max<std::int64_t>(length, 1), reach)) {
      source.fail("its header claims the shape ", to_string(header.shape), ", past 2^63 bytes");
    }
    bytes *= length;
  }
  return bytes;
}

}  // namespace

NpyHeader read_npy_header(Source& source) {
  NpyHeader header = parse_dictionary(source, std::string(take_dictionary(source)));
  header.data_bytes = count_data_bytes(source, header);
  if (const std::int64_t held = source.available(header.data_bytes); held < header.data_bytes) {
    source.fail("its header claims the shape ", to_string(header.shape), ", or ", header.data_bytes,
                " bytes, but ", held, " follow; the file was cut short");
  }
  return header;
}

std::string format_npy_header(DType dtype, const Dims& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t prefix_bytes = npy_magic.size() + 4;
  std::string dictionary =
      detail::concat("{'descr': '", size_of(dtype) == 1 ? '|' : native_order,
                     type_codes.at(static_cast<std::size_t>(dtype)),
                     "', 'fortran_order': False, 'shape': ", to_string(shape), ", }");
  dictionary.append(alignment - 1 - (prefix_bytes + dictionary.size()) % alignment, ' ');
  dictionary += '\n';
  return detail::concat(npy_magic, '\1', '\0', static_cast<char>(dictionary.size() % 256),
                        static_cast<char>(dictionary.size() / 256), dictionary);
}

}  // namespace locum::cli
