// Runtimes, results, and native memory.
#include "support.hpp"

using namespace locum::java;

namespace {

/// That of OpenCL's widest vector, so that no kernel needs a second copy.
constexpr std::align_val_t alignment{128};

}  // namespace

LOCUM_JNI(jbyteArray, version)(JNIEnv* env, jclass) { return to_java(env, locum_version()); }

LOCUM_JNI(jlong, allocate)(JNIEnv* env, jclass, jlong bytes) {
  return guarded(
      env, [&] { return address_of(::operator new(static_cast<std::size_t>(bytes), alignment)); });
}

LOCUM_JNI(void, free)(JNIEnv*, jclass, jlong address) {
  ::operator delete(pointer<void>(address), alignment);
}

LOCUM_JNI(jobject, window)(JNIEnv* env, jclass, jlong address, jint bytes) {
  return env->NewDirectByteBuffer(pointer<void>(address), bytes);
}

LOCUM_JNI(jlong, address)(JNIEnv* env, jclass, jobject buffer) {
  return address_of(env->GetDirectBufferAddress(buffer));
}

LOCUM_JNI(jlong, createRuntime)
(JNIEnv* env, jclass, jobject call, jbyteArray backend, jobjectArray plugin_path,
 jbyteArray cache_dir, jdouble timeout, jint threads, jint strict, jint cache, jint use_environment,
 jint deferred) {
  locum_runtime* runtime = nullptr;
  run(env, call, 0, [&](Arguments& given, const locum_call*, locum_result** result) {
    auto options = blank<locum_runtime_options>();
    options.backend = given.text(backend);
    options.plugin_path = given.texts(plugin_path);
    options.cache_dir = given.text(cache_dir);
    options.timeout = timeout;
    options.threads = threads;
    options.strict = strict;
    options.cache = cache;
    options.use_environment = use_environment;
    options.deferred = deferred;
    // A driver in this process would replace, for a while, the signal handlers that a JVM runs on.
    options.isolation = LOCUM_SWITCH_ON;
    return locum_runtime_create(&options, &runtime, result);
  });
  return address_of(runtime);
}

LOCUM_JNI(void, freeRuntime)(JNIEnv*, jclass, jlong runtime) {
  locum_runtime_free(pointer<locum_runtime>(runtime));
}

LOCUM_JNI(jbyteArray, message)(JNIEnv* env, jclass, jlong result) {
  return to_java(env, locum_result_message(pointer<locum_result>(result)));
}

LOCUM_JNI(jbyteArray, json)(JNIEnv* env, jclass, jlong result) {
  return to_java(env, locum_result_json(pointer<locum_result>(result)));
}

LOCUM_JNI(jboolean, outputCommitted)(JNIEnv*, jclass, jlong result) {
  return locum_result_output_committed(pointer<locum_result>(result)) != 0;
}

LOCUM_JNI(jlongArray, layout)(JNIEnv* env, jclass, jlong result) {
  return guarded(env, [&] {
    auto array = blank<locum_array>();
    if (locum_result_layout(pointer<locum_result>(result), &array) != LOCUM_OK)
      throw std::bad_alloc();
    return to_java(env, array);
  });
}

LOCUM_JNI(jlongArray, read)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong source, jbyteArray name) {
  auto array = blank<locum_array>();
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    return locum_result_array(pointer<locum_result>(source), given.text(name), &array, control,
                              result);
  });
  return env->ExceptionCheck() ? nullptr : guarded(env, [&] { return to_java(env, array); });
}

LOCUM_JNI(void, freeResult)(JNIEnv*, jclass, jlong result) {
  locum_result_free(pointer<locum_result>(result));
}
