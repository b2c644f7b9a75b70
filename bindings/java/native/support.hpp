// How the arguments of Native.java's methods become the C API's. Java has checked them already.
#pragma once

#include <jni.h>

#include <cstdint>
#include <deque>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "locum/c_api.h"

#define LOCUM_JNI(Result, name) extern "C" JNIEXPORT Result JNICALL Java_locum_Native_##name

namespace locum::java {

/// What native code calls back. It is set once, when the library loads.
struct Callbacks {
  JavaVM* machine;
  jclass bridge;
  jmethodID stand_in;
  jmethodID progress;
  jmethodID finished;
};
const Callbacks& callbacks();

template <class T>
T* pointer(jlong address) {
  return reinterpret_cast<T*>(static_cast<std::intptr_t>(address));  // NOLINT(*-int-to-ptr)
}

inline jlong address_of(const void* data) { return reinterpret_cast<std::intptr_t>(data); }

template <class Struct>
Struct blank() {
  Struct made{};
  made.struct_size = sizeof made;
  return made;
}

void throw_out_of_memory(JNIEnv* env);

/// Runs `body`. A C++ exception must not reach the JVM, and only an allocation throws one here.
template <class Body>
auto guarded(JNIEnv* env, const Body& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    throw_out_of_memory(env);
    return decltype(body())();
  }
}

/// These give null, with an exception pending, if the heap is full.
jbyteArray to_java(JNIEnv* env, const char* text);
jlongArray to_java(JNIEnv* env, std::span<const std::int64_t> numbers);
/// An array on the host, in the form that Descriptor.java defines.
jlongArray to_java(JNIEnv* env, const locum_array& array);

/// Converts arguments, and owns what the results point to. Null gives null.
class Arguments {
 public:
  explicit Arguments(JNIEnv* env) : env_(env) {}

  /// Text travels as bytes, because JNI's own strings are not quite UTF-8.
  const char* text(jbyteArray bytes);
  /// The list ends in null.
  const char* const* texts(jobjectArray list);
  std::span<const std::int64_t> numbers(jlongArray values);
  const locum_array* array(jlongArray descriptor);
  std::span<const locum_array* const> arrays(jobjectArray descriptors);
  std::span<const locum_argument* const> kernel_arguments(jobjectArray descriptors);

 private:
  const locum_array* array(std::span<const std::int64_t> descriptor);
  const locum_argument* kernel_argument(jlongArray descriptor);
  template <class Item, class Result>
  std::vector<Result> each(jobjectArray list, Result (Arguments::*convert)(Item));

  JNIEnv* env_;
  std::deque<std::string> texts_;
  std::deque<std::vector<const char*>> text_lists_;
  std::deque<std::vector<std::int64_t>> numbers_;
  std::deque<locum_array> arrays_;
  std::deque<std::vector<const locum_array*>> array_lists_;
  std::deque<locum_argument> arguments_;
  std::deque<std::vector<const locum_argument*>> argument_lists_;
};

/// A `locum_call` that tells a Call.java of its progress, and stops when that says so.
class Control {
 public:
  Control(JNIEnv* env, jobject call, double seconds);
  Control(const Control&) = delete;
  Control& operator=(const Control&) = delete;
  ~Control() { locum_stop_free(stop_); }

  const locum_call* get() const { return &control_; }
  /// Hands `result` to Java.
  void finish(locum_outcome outcome, locum_result* result);

 private:
  static void on_progress(void* context, double fraction);

  JNIEnv* env_;
  jobject call_;
  locum_stop* stop_ = locum_stop_create();
  locum_call control_ = blank<locum_call>();
};

/// Runs `body(arguments, control, result)`, which makes one call of the C API.
template <class Body>
void run(JNIEnv* env, jobject call, double seconds, const Body& body) noexcept {
  guarded(env, [&] {
    Arguments arguments(env);
    Control control(env, call, seconds);
    locum_result* result = nullptr;
    const locum_outcome outcome = body(arguments, control.get(), &result);
    control.finish(outcome, result);
  });
}

}  // namespace locum::java
