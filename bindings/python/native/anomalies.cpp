// Anomalies cross as tuples, in the order of the package's `Anomaly`.
#include "native.hpp"

namespace locum::python {
namespace {

nb::tuple run_anomalies(nb::handle call, nb::handle series, std::optional<std::int64_t> top,
                        std::optional<std::int64_t> normal_until) {
  const Input input = input_of(series);
  const Anomalies found = Call(call).run([&](Runtime& runtime, const Control& control) {
    return anomalies(runtime, input, {top, normal_until, control});
  });
  nb::list rows;
  for (const Anomaly& one : found.anomalies) {
    rows.append(nb::make_tuple(one.start, one.end, one.score, one.window,
                               std::string(to_string(one.kind)), one.column, one.neighbor,
                               one.description));
  }
  return nb::make_tuple(rows, to_json(found.report));
}

}  // namespace

void bind_anomalies(nb::module_& module) {
  const auto any = nb::arg().none();
  define(module, "anomalies", run_anomalies, any, any, any, any);
}

}  // namespace locum::python
