// The built-in kernels.
#include "support.hpp"

using namespace locum::java;

namespace {

locum_reduce_options reduce_options(jlong ddof, jboolean skip_nan, jboolean keep_dims) {
  auto options = blank<locum_reduce_options>();
  options.ddof = ddof;
  options.skip_nan = skip_nan;
  options.keep_dims = keep_dims;
  return options;
}

void make_view(JNIEnv* env, jobject call, decltype(locum_reshape)* make, jlong array,
               jlongArray numbers) {
  run(env, call, 0, [&](Arguments& given, const locum_call*, locum_result** result) {
    const auto list = given.numbers(numbers);
    return make(pointer<locum_result>(array), static_cast<std::int32_t>(list.size()), list.data(),
                result);
  });
}

}  // namespace

LOCUM_JNI(void, devices)(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime) {
  run(env, call, seconds, [&](Arguments&, const locum_call* control, locum_result** result) {
    return locum_devices(pointer<locum_runtime>(runtime), control, result);
  });
}

LOCUM_JNI(void, await)(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime) {
  run(env, call, seconds, [&](Arguments&, const locum_call* control, locum_result** result) {
    return locum_runtime_wait(pointer<locum_runtime>(runtime), control, result);
  });
}

LOCUM_JNI(void, upload)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime, jlongArray data) {
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    return locum_upload(pointer<locum_runtime>(runtime), given.array(data), control, result);
  });
}

LOCUM_JNI(void, matrixProfile)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime, jlongArray series,
 jlongArray against, jlong window, jlongArray exclusion, jlong motifs, jlong discords, jboolean raw,
 jboolean left_right) {
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    auto options = blank<locum_profile_options>();
    options.window = window;
    options.exclusion = given.numbers(exclusion).data();
    options.motifs = motifs;
    options.discords = discords;
    options.raw = raw;
    options.left_right = left_right;
    return locum_matrix_profile(pointer<locum_runtime>(runtime), given.array(series),
                                given.array(against), &options, control, result);
  });
}

LOCUM_JNI(void, reduce)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime, jbyteArray name, jlongArray x,
 jlongArray y, jlongArray out, jlongArray axis, jlong ddof, jboolean skip_nan, jboolean keep_dims) {
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    auto options = reduce_options(ddof, skip_nan, keep_dims);
    options.axis = given.numbers(axis).data();
    return locum_reduce(pointer<locum_runtime>(runtime), given.text(name), given.array(x),
                        given.array(y), given.array(out), &options, control, result);
  });
}

LOCUM_JNI(void, evaluate)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime, jbyteArray expression,
 jobjectArray names, jobjectArray operands, jlongArray out) {
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    const auto arrays = given.arrays(operands);
    return locum_evaluate(pointer<locum_runtime>(runtime), given.text(expression), arrays.size(),
                          given.texts(names), arrays.data(), given.array(out), control, result);
  });
}

LOCUM_JNI(void, reduceExpression)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime, jbyteArray name,
 jbyteArray expression, jobjectArray names, jobjectArray operands, jlongArray out, jlongArray axis,
 jlong ddof, jboolean skip_nan, jboolean keep_dims) {
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    static constexpr std::int64_t no_axes = 0;  // A null list would mean all of them.
    const auto options = reduce_options(ddof, skip_nan, keep_dims);
    const auto axes = given.numbers(axis);
    const auto arrays = given.arrays(operands);
    return locum_reduce_expression(pointer<locum_runtime>(runtime), given.text(name),
                                   given.text(expression), arrays.size(), given.texts(names),
                                   arrays.data(), static_cast<std::int32_t>(axes.size()),
                                   axis != nullptr && axes.empty() ? &no_axes : axes.data(),
                                   given.array(out), &options, control, result);
  });
}

LOCUM_JNI(void, slice)
(JNIEnv* env, jclass, jobject call, jlong array, jint axis, jlong first, jlong count, jlong step) {
  run(env, call, 0, [&](Arguments&, const locum_call*, locum_result** result) {
    return locum_slice(pointer<locum_result>(array), axis, first, count, step, result);
  });
}

LOCUM_JNI(void, reshape)(JNIEnv* env, jclass, jobject call, jlong array, jlongArray shape) {
  make_view(env, call, locum_reshape, array, shape);
}

LOCUM_JNI(void, transpose)(JNIEnv* env, jclass, jobject call, jlong array, jlongArray axes) {
  make_view(env, call, locum_transpose, array, axes);
}

LOCUM_JNI(void, broadcast)(JNIEnv* env, jclass, jobject call, jlong array, jlongArray shape) {
  make_view(env, call, locum_broadcast, array, shape);
}

LOCUM_JNI(void, gemm)
(JNIEnv* env, jclass, jobject call, jdouble seconds, jlong runtime, jlongArray a, jlongArray b,
 jlongArray c, jlongArray out, jdoubleArray alpha_and_beta, jint trans_a, jint trans_b) {
  run(env, call, seconds, [&](Arguments& given, const locum_call* control, locum_result** result) {
    double factors[4];
    env->GetDoubleArrayRegion(alpha_and_beta, 0, 4, factors);
    auto options = blank<locum_gemm_options>();
    options.alpha = &factors[0];
    options.beta = &factors[2];
    options.trans_a = trans_a;
    options.trans_b = trans_b;
    return locum_gemm(pointer<locum_runtime>(runtime), given.array(a), given.array(b),
                      given.array(c), given.array(out), &options, control, result);
  });
}
