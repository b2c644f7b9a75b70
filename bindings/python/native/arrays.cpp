// NumPy arrays as views and back, and resident arrays.
#include "native.hpp"

namespace locum::python {
namespace {

nb::dlpack::dtype dlpack_type(DType dtype) {
  if (dtype == DType::boolean) return nb::dtype<bool>();
  return with_type(dtype, []<class T>(T) { return nb::dtype<T>(); });
}

template <class NdArray>
Layout layout_of(const NdArray& array) {
  Dims shape;
  Dims strides;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    shape.push_back(static_cast<std::int64_t>(array.shape(axis)));
    strides.push_back(array.stride(axis));
  }
  for (int code = 0; code <= static_cast<int>(DType::boolean); ++code) {
    if (dlpack_type(static_cast<DType>(code)) == array.dtype())
      return {static_cast<DType>(code), shape, strides};
  }
  throw nb::type_error("locum has no such dtype");
}

}  // namespace

Input input_of(nb::handle array) {
  if (nb::isinstance<Resident>(array)) return nb::cast<const Resident&>(array);
  const auto ours = nb::cast<nb::ndarray<nb::ro, nb::device::cpu>>(array, false);
  return ArrayView(ours.data(), layout_of(ours));
}

MutableView output_of(nb::handle array) {
  const auto ours = nb::cast<nb::ndarray<nb::device::cpu>>(array, false);
  return {ours.data(), layout_of(ours)};
}

nb::object to_numpy(const ArrayView& view, nb::handle owner) {
  const std::vector<std::size_t> shape(view.shape().begin(), view.shape().end());
  static const double nothing = 0;  // An empty vector has no address.
  const void* data = view.size() == 0 ? &nothing : view.data();
  return nb::ndarray<nb::numpy, nb::ro>(data, shape.size(), shape.data(), owner,
                                        view.strides().begin(), dlpack_type(view.dtype()))
      .cast();
}

void bind_arrays(nb::module_& module) {
  using Numbers = std::vector<std::int64_t>;
  nb::class_<Resident>(module, "Resident")
      .def("shape",
           [](const Resident& self) {
             return std::vector(self.shape().begin(), self.shape().end());
           })
      .def("strides",
           [](const Resident& self) {
             return Numbers(self.strides().begin(), self.strides().end());
           })
      .def("dtype", [](const Resident& self) { return std::string(to_string(self.dtype())); })
      .def("slice", &Resident::slice)
      .def("reshape",
           [](const Resident& self, const Numbers& to) { return self.reshape(Dims(to)); })
      .def("transpose",
           [](const Resident& self, const Numbers& axes) { return self.transpose(Dims(axes)); })
      .def("broadcast_to",
           [](const Resident& self, const Numbers& to) { return self.broadcast_to(Dims(to)); })
      .def("device", &Resident::device)
      .def("report", [](const Resident& self) { return to_json(self.report()); });

  define(module, "upload", [](nb::handle call, nb::handle array) {
    const Input input = input_of(array);
    return Call(call).run([&](Runtime& runtime, const Control& control) {
      return runtime.upload(input.view(control), control);
    });
  });
  define(module, "read", [](nb::handle call, nb::handle array) {
    const Input input = input_of(array);
    return to_numpy(
        Call(call).run([&](Runtime&, const Control& control) { return input.view(control); }),
        array);
  });
}

}  // namespace locum::python
