// Users' own kernels, and the way back to their stand-ins.
#include <algorithm>

#include "support.hpp"

using namespace locum::java;

namespace {

/// Lets any thread call Java for a while, and frees the references that it makes meanwhile.
class JavaScope {
 public:
  JavaScope() {
    JavaVM* const machine = callbacks().machine;
    void* found = nullptr;
    if (machine->GetEnv(&found, JNI_VERSION_1_8) == JNI_EDETACHED)
      attached_ = machine->AttachCurrentThreadAsDaemon(&found, nullptr) == JNI_OK;
    env_ = static_cast<JNIEnv*>(found);
    has_frame_ = env_ != nullptr && env_->PushLocalFrame(8) == JNI_OK;
  }
  JavaScope(const JavaScope&) = delete;
  JavaScope& operator=(const JavaScope&) = delete;
  ~JavaScope() {
    if (env_ != nullptr) env_->ExceptionClear();
    if (has_frame_) env_->PopLocalFrame(nullptr);
    if (attached_) callbacks().machine->DetachCurrentThread();
  }

  /// Null if Java cannot be called.
  JNIEnv* env() const { return has_frame_ ? env_ : nullptr; }

 private:
  JNIEnv* env_ = nullptr;
  bool attached_ = false;
  bool has_frame_ = false;
};

jobjectArray descriptors_of(JNIEnv* env, std::span<const locum_array* const> arrays) {
  jclass type = env->FindClass("[J");
  if (type == nullptr) return nullptr;
  jobjectArray list = env->NewObjectArray(static_cast<jsize>(arrays.size()), type, nullptr);
  for (std::size_t i = 0; i < arrays.size() && list != nullptr; ++i) {
    jlongArray one = to_java(env, *arrays[i]);
    if (one == nullptr) return nullptr;
    env->SetObjectArrayElement(list, static_cast<jsize>(i), one);
    env->DeleteLocalRef(one);
  }
  return list;
}

/// The context is a StandInBridge's number.
std::int32_t call_stand_in(void* context, std::int32_t dimensions, const std::int64_t* global,
                           std::size_t count, const locum_array* const* arguments) {
  const JavaScope scope;
  JNIEnv* const env = scope.env();
  if (env == nullptr) return 1;
  const bool finished = guarded(env, [&] {
    jlongArray sizes = to_java(env, std::span(global, dimensions));
    jobjectArray list = sizes == nullptr ? nullptr : descriptors_of(env, {arguments, count});
    if (list == nullptr) return false;
    const bool done = env->CallStaticBooleanMethod(callbacks().bridge, callbacks().stand_in,
                                                   address_of(context), sizes, list);
    return !env->ExceptionCheck() && done;
  });
  return finished ? 0 : 1;
}

/// `range` is the number of dimensions, whether it is separable, and three sizes of each kind.
locum_launch_options launch_options_of(std::span<const std::int64_t> range) {
  auto options = blank<locum_launch_options>();
  if (range.empty()) return options;
  options.dimensions = static_cast<std::int32_t>(range[0]);
  options.separable = static_cast<std::int32_t>(range[1]);
  std::ranges::copy(range.subspan(2, 3), options.global);
  std::ranges::copy(range.subspan(5, 3), options.local);
  return options;
}

}  // namespace

LOCUM_JNI(jlong, createKernel)
(JNIEnv* env, jclass, jobject call, jbyteArray source, jbyteArray name, jobjectArray defines,
 jboolean has_tolerance, jdouble tolerance, jlong stand_in, jlongArray example_range,
 jobjectArray example_arguments) {
  locum_kernel* kernel = nullptr;
  run(env, call, 0, [&](Arguments& given, const locum_call*, locum_result** result) {
    const locum_launch_options example = launch_options_of(given.numbers(example_range));
    const auto arguments = given.kernel_arguments(example_arguments);
    auto options = blank<locum_kernel_options>();
    options.defines = given.texts(defines);
    options.tolerance = has_tolerance ? &tolerance : nullptr;
    options.stand_in = stand_in != 0 ? call_stand_in : nullptr;
    options.context = pointer<void>(stand_in);
    options.example = example_range != nullptr ? &example : nullptr;
    options.example_arguments = arguments.data();
    options.example_count = arguments.size();
    return locum_kernel_create(given.text(source), given.text(name), &options, &kernel, result);
  });
  return address_of(kernel);
}

LOCUM_JNI(jint, parameter)(JNIEnv*, jclass, jlong kernel, jint index) {
  return locum_kernel_parameter(pointer<locum_kernel>(kernel), index);
}

LOCUM_JNI(void, freeKernel)(JNIEnv*, jclass, jlong kernel) {
  locum_kernel_free(pointer<locum_kernel>(kernel));
}

LOCUM_JNI(void, launch)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime, jlong kernel, jlongArray range,
 jobjectArray descriptors) {
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    const locum_launch_options options = launch_options_of(given.numbers(range));
    const auto arguments = given.kernel_arguments(descriptors);
    return locum_launch(pointer<locum_runtime>(runtime), pointer<locum_kernel>(kernel), &options,
                        arguments.size(), arguments.data(), control, result);
  });
}

LOCUM_JNI(jlong, output)(JNIEnv*, jclass, jlong result, jint index) {
  return address_of(locum_result_output(pointer<locum_result>(result), index));
}
