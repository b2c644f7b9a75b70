// Parses and writes the header of a .npy file.
#include "io/npy_header.hpp"

#include <bit>
#include <charconv>
#include <optional>

#include "io/utf8.hpp"
#include "platform/compiler.hpp"

namespace locum::cli {
namespace {

constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's code for each `DType`, in its order.
constexpr std::array<std::string_view, 13> type_codes{"i1", "i2", "i4", "i8", "u1",  "u2", "u4",
                                                      "u8", "f4", "f8", "c8", "c16", "b1"};

/// Reads the few Python literals that a header is made of.
class LiteralReader {
 public:
  LiteralReader(const Source& source, std::string_view text) : source_(source), rest_(text) {}

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) fail();
  }
  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) fail();
  }

  std::string_view string() {
    const std::string_view mark = take("\"") ? "\"" : "'";
    if (mark == "'") expect(mark);
    const std::string_view text = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(text.size());
    expect(mark);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    expect("False");
    return false;
  }

  Dims shape() {
    Dims lengths;
    expect("(");
    items_until(")", [&] {
      if (lengths.size() == max_rank) source_.fail("has more than ", max_rank, " dimensions");
      lengths.push_back(length());
    });
    return lengths;
  }

  /// Calls `read_item` for each item of a list whose last comma is optional.
  template <class ReadItem>
  void items_until(std::string_view closing, ReadItem read_item) {
    while (!take(closing)) {
      read_item();
      if (!take(",")) return expect(closing);
    }
  }

  [[noreturn]] void fail() const {
    source_.fail("the .npy header is damaged at ", quote(rest_), "; save the array again");
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::int64_t length() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{} || value < 0) fail();
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    take("L");  // Python 2 wrote long integers so.
    return value;
  }

  const Source& source_;
  std::string_view rest_;
};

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
  if (code == "b1") {
    header.dtype = DType::boolean;
    header.conversion = NpyHeader::Conversion::from_bool;
    header.element_bytes = 1;
  } else if (code == "f2") {
    header.dtype = DType::f32;
    header.conversion = NpyHeader::Conversion::from_half;
    header.element_bytes = 2;
  } else if (const auto* found = std::ranges::find(type_codes, code); found != type_codes.end()) {
    header.dtype = static_cast<DType>(found - type_codes.begin());
    header.element_bytes = size_of(header.dtype);
  } else {
    refuse_type(source, detail::concat(name_of_refused(code), " (", quote(descr), ")"));
  }
}

NpyHeader parse_dictionary(const Source& source, std::string_view text) {
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<Dims> shape;
  LiteralReader reader(source, text);
  reader.expect("{");
  reader.items_until("}", [&] {
    const std::string_view key = reader.string();
    reader.expect(":");
    if (key == "descr") {
      if (reader.take("[")) refuse_type(source, "structured records");
      descr = reader.string();
    } else if (key == "fortran_order") {
      fortran_order = reader.boolean();
    } else if (key == "shape") {
      shape = reader.shape();
    } else {
      reader.fail();
    }
  });
  reader.expect_end();
  if (!descr || !fortran_order || !shape) {
    source.fail("the .npy header lacks descr, fortran_order or shape; save the array again");
  }
  NpyHeader header;
  set_type(source, header, *descr);
  header.fortran_order = *fortran_order;
  header.shape = *shape;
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
  NpyHeader header = parse_dictionary(source, take_dictionary(source));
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
