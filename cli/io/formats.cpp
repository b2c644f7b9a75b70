// Reads through zlib and the system's decoder, and names the formats that cannot be read.
#include "io/formats.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "io/npy.hpp"
#include "io/utf8.hpp"

namespace locum::cli {
namespace {

class Gzip {
 public:
  Gzip() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream_); }

  os::Converted unpack(const Source& source, std::string_view in, std::span<char> out, bool last) {
    if (last && stream_.total_in > 0) source.fail("its gzip data is cut short");
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_DATA_ERROR) source.fail("its gzip data is damaged: ", stream_.msg);
    if (status == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out};
  }

 private:
  z_stream stream_{};
};

void refuse_other_formats(Source& source) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> formats{{
      {"PK\3\4", "a zip archive, such as .xlsx or .npz; save the sheet as CSV, or unzip it"},
      {"\xD0\xCF\x11\xE0", "an Excel .xls workbook; save the sheet as CSV"},
      {"PAR1", "Parquet; convert it with pandas.read_parquet(FILE).to_csv(...)"},
      {"ARROW1", "Arrow; convert it with pandas.read_feather(FILE).to_csv(...)"},
      {"\x89HDF", "HDF5; convert it with numpy.save(..., h5py.File(FILE)[NAME])"},
      {"CDF", "NetCDF; convert it with xarray.open_dataset(FILE).to_dataframe().to_csv(...)"},
      {"MATLAB", "a MATLAB file; save the variable as CSV with writematrix"},
      {"RIFF", "WAV audio; convert it with numpy.save(..., scipy.io.wavfile.read(FILE)[1])"},
      {"\xFF\xFE", "UTF-16 text; give --encoding UTF-16"},
      {"\xFE\xFF", "UTF-16 text; give --encoding UTF-16"},
      {"BZh", "compressed with bzip2; pipe it in through bzcat"},
      {"\xFD\x37zXZ", "compressed with xz; pipe it in through xzcat"},
      {"\x28\xB5\x2F\xFD", "compressed with Zstandard; pipe it in through zstdcat"},
  }};
  const auto is_binary = [](unsigned char byte) { return byte < '\t' || byte == 0x1A; };
  for (const auto& [start, what] : formats) {
    // A table's first column may be called PAR1, too.
    if (!source.peek(start.size()).starts_with(start)) continue;
    if (std::ranges::any_of(source.peek(512).substr(0, 512), is_binary)) source.fail("is ", what);
  }
}

void unpack_gzip(Source& source) {
  if (!source.peek(2).starts_with("\x1F\x8B")) return;
  source.add_filter([&source, gzip = std::make_shared<Gzip>()](auto in, auto out, bool last) {
    return gzip->unpack(source, in, out, last);
  });
}

void decode_text(Source& source, const std::optional<std::string>& encoding) {
  if (!encoding) return refuse_other_formats(source);
  const std::shared_ptr<os::Decoder> decoder = os::Decoder::open(*encoding);
  if (!decoder) {
    source.fail("--encoding ", quote(*encoding), " is not known here; try a name such as ",
                "ISO-8859-1, CP1252 or UTF-16");
  }
  source.add_filter([&source, decoder, name = *encoding](auto in, auto out, bool last) {
    const std::optional<os::Converted> step = decoder->convert(in, out);
    if (!step || (last && !in.empty())) {
      source.fail("is not ", name, " text throughout; give another --encoding");
    }
    return *step;
  });
}

}  // namespace

bool opens_as_npy(Source& source, const ReadOptions& options) {
  unpack_gzip(source);
  if (!is_npy(source)) return decode_text(source, options.encoding), false;
  if (!options.missing.empty()) source.warn("is .npy, to which --missing does not apply");
  return true;
}

}  // namespace locum::cli
