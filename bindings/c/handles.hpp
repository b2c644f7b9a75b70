// What the C API's handles hold, and how its arguments become the C++ ones.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "locum/c_api.h"
#include "locum/locum.hpp"

struct locum_runtime {
  locum::Runtime runtime;
};

struct locum_stop {
  std::stop_source source;
};

struct locum_result {
  template <class T>
  void keep(const std::string& name, std::vector<T> values) {
    auto kept = std::make_shared<const std::vector<T>>(std::move(values));
    arrays.emplace(name, std::pair(locum::ArrayView(*kept), kept));
  }
  void keep(const locum::Resident& array) {
    report = array.report();
    value = array;
  }

  std::string message;
  locum::Report report;
  bool output_committed = false;
  std::optional<locum::Resident> value;
  std::list<locum_result> outputs;  ///< Of a user's kernel.
  std::map<std::string, std::pair<locum::ArrayView, std::shared_ptr<const void>>> arrays;
  mutable std::once_flag json_made;
  mutable std::string json;  ///< Made from the report when first asked for, unless it is set.
};

namespace locum::c {

[[noreturn]] void refuse(const std::string& message);

/// Runs `body`, and turns whatever it throws into an outcome and a result.
locum_outcome guarded(locum_result** result,
                      const std::function<void(locum_result&)>& body) noexcept;

/// A copy of a caller's struct, which may be shorter or longer than ours, or absent.
template <class Struct>
Struct sized(const Struct* theirs) {
  Struct ours{};
  if (theirs == nullptr) return ours;
  if (theirs->struct_size < sizeof theirs->struct_size) refuse("a struct_size is not set");
  std::memcpy(&ours, theirs, std::min(sizeof ours, theirs->struct_size));
  return ours;
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(std::string(name) + " is null");
  return pointer;
}

Dims dims_of(const std::int64_t* values, std::int32_t rank);
Runtime& runtime_of(locum_runtime* runtime);
Control control_of(const locum_call* call);
Input input_of(const locum_array* array, const char* name);
MutableView output_of(const locum_array* array);

}  // namespace locum::c
