// A stream, whose package class holds a lock round each of these calls.
#include "native.hpp"

namespace locum::python {
namespace streams {
namespace {

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig>;
using Optional = std::optional<std::int64_t>;
using Options = std::tuple<std::int64_t, Optional, Optional, std::int64_t, bool, double>;

template <class T>
std::vector<T> copy_of(const Vector<T>& array) {
  return std::vector<T>(array.data(), array.data() + array.size());
}

Stream create(const Options& options, std::int64_t first, const Vector<double>& samples,
              const Vector<bool>& constant, const Vector<double>& distance,
              const Vector<std::int64_t>& neighbor, const Vector<double>& left_distance,
              const Vector<std::int64_t>& left_neighbor) {
  const auto& [window, history, exclusion, neighbors, raw, p] = options;
  const GilRelease released;
  return {{window, history, exclusion, neighbors, raw, p},
          {first,
           copy_of(samples),
           copy_of(constant),
           {copy_of(distance), copy_of(neighbor)},
           {copy_of(left_distance), copy_of(left_neighbor)}}};
}

nb::tuple arrays_of(Neighbors found) {
  return nb::make_tuple(to_numpy(std::move(found.distance)), to_numpy(std::move(found.neighbor)));
}

}  // namespace
}  // namespace streams

void bind_stream(nb::module_& module) {
  using namespace streams;
  const nb::class_<Stream> type(module, "Stream");
  define(module, "stream", create);
  define(module, "stream_push", [](Stream& stream, double sample, bool constant) {
    const Finding found = without_gil([&] { return stream.push(sample, constant); });
    return std::tuple(found.index, found.neighbor, found.distance);
  });
  define(module, "stream_extend", [](nb::handle call, Stream& stream, const Vector<double>& given) {
    return arrays_of(Call(call).run([&](Runtime&, const Control& control) {
      return stream.push({given.data(), given.size()}, control);
    }));
  });
  define(module, "stream_first", [](const Stream& stream) { return stream.first(); });
  define(module, "stream_samples", [](const Stream& stream) { return to_numpy(stream.samples()); });
  define(module, "stream_constant", [](const Stream& stream) {
    const std::vector<bool> flags = stream.constant();
    return to_numpy(std::vector<std::uint8_t>(flags.begin(), flags.end())).attr("view")("?");
  });
  define(module, "stream_nearest",
         [](Stream& stream) { return arrays_of(without_gil([&] { return stream.nearest(); })); });
  define(module, "stream_left", [](const Stream& stream) { return arrays_of(stream.left()); });
}

}  // namespace locum::python
