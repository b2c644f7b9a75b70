#include "support.hpp"

#include <cstring>

namespace locum::java {
namespace {

/// The first number of a descriptor, as in Descriptor.java.
enum Kind : std::uint8_t { host, resident, output, local };

Callbacks found_callbacks;

bool find_callbacks(JNIEnv* env, Callbacks& found) {
  jclass call = env->FindClass("locum/Call");
  if (call == nullptr) return false;
  found.progress = env->GetMethodID(call, "onProgress", "(D)Z");
  if (found.progress == nullptr) return false;
  found.finished = env->GetMethodID(call, "onFinished", "(IJ)V");
  if (found.finished == nullptr) return false;
  jclass bridge = env->FindClass("locum/StandInBridge");
  if (bridge == nullptr) return false;
  found.stand_in = env->GetStaticMethodID(bridge, "onLaunch", "(J[J[[J)Z");
  if (found.stand_in == nullptr) return false;
  // Never released: locum's libraries cannot be unloaded, so the classes must stay too.
  found.bridge = static_cast<jclass>(env->NewGlobalRef(bridge));
  return found.bridge != nullptr;
}

}  // namespace

const Callbacks& callbacks() { return found_callbacks; }

void throw_out_of_memory(JNIEnv* env) {
  if (env->ExceptionCheck()) return;
  if (jclass error = env->FindClass("java/lang/OutOfMemoryError"))
    env->ThrowNew(error, "locum ran out of native memory");
}

jbyteArray to_java(JNIEnv* env, const char* text) {
  const auto length = static_cast<jsize>(std::strlen(text));
  jbyteArray bytes = env->NewByteArray(length);
  if (bytes != nullptr)
    env->SetByteArrayRegion(bytes, 0, length, reinterpret_cast<const jbyte*>(text));
  return bytes;
}

jlongArray to_java(JNIEnv* env, std::span<const std::int64_t> numbers) {
  const std::vector<jlong> copy(numbers.begin(), numbers.end());  // The types differ on macOS.
  const auto length = static_cast<jsize>(copy.size());
  jlongArray values = env->NewLongArray(length);
  if (values != nullptr) env->SetLongArrayRegion(values, 0, length, copy.data());
  return values;
}

jlongArray to_java(JNIEnv* env, const locum_array& array) {
  std::vector<std::int64_t> descriptor{host, address_of(array.data), array.dtype};
  for (const std::int64_t length : std::span(array.shape, array.rank)) descriptor.push_back(length);
  return to_java(env, descriptor);
}

template <class Item, class Result>
std::vector<Result> Arguments::each(jobjectArray list, Result (Arguments::*convert)(Item)) {
  std::vector<Result> results(list == nullptr ? 0 : env_->GetArrayLength(list));
  for (std::size_t i = 0; i < results.size(); ++i) {
    jobject item = env_->GetObjectArrayElement(list, static_cast<jsize>(i));
    results[i] = (this->*convert)(static_cast<Item>(item));
    env_->DeleteLocalRef(item);
  }
  return results;
}

const char* Arguments::text(jbyteArray bytes) {
  if (bytes == nullptr) return nullptr;
  const jsize length = env_->GetArrayLength(bytes);
  std::string& kept = texts_.emplace_back(length, '\0');
  env_->GetByteArrayRegion(bytes, 0, length, reinterpret_cast<jbyte*>(kept.data()));
  return kept.c_str();
}

const char* const* Arguments::texts(jobjectArray list) {
  if (list == nullptr) return nullptr;
  auto& kept = text_lists_.emplace_back(each(list, &Arguments::text));
  kept.push_back(nullptr);
  return kept.data();
}

std::span<const std::int64_t> Arguments::numbers(jlongArray values) {
  if (values == nullptr) return {};
  std::vector<jlong> copy(env_->GetArrayLength(values));
  env_->GetLongArrayRegion(values, 0, static_cast<jsize>(copy.size()), copy.data());
  return numbers_.emplace_back(copy.begin(), copy.end());
}

const locum_array* Arguments::array(jlongArray descriptor) {
  return descriptor == nullptr ? nullptr : array(numbers(descriptor));
}

const locum_array* Arguments::array(std::span<const std::int64_t> descriptor) {
  locum_array& made = arrays_.emplace_back(blank<locum_array>());
  if (descriptor[0] == resident) {
    made.resident = pointer<const locum_result>(descriptor[1]);
    return &made;
  }
  const auto shape = descriptor.subspan(3);
  made.data = pointer<const void>(descriptor[1]);
  made.dtype = static_cast<std::int32_t>(descriptor[2]);
  made.rank = static_cast<std::int32_t>(shape.size());
  made.shape = shape.data();
  return &made;
}

std::span<const locum_array* const> Arguments::arrays(jobjectArray descriptors) {
  return array_lists_.emplace_back(each<jlongArray>(descriptors, &Arguments::array));
}

const locum_argument* Arguments::kernel_argument(jlongArray descriptor) {
  const auto fields = numbers(descriptor);
  locum_argument& made = arguments_.emplace_back(blank<locum_argument>());
  if (fields[0] == local) {
    made.local_count = fields[1];
    made.local_per_item = fields[2];
  } else {
    (fields[0] == output ? made.output : made.array) = array(fields);
  }
  return &made;
}

std::span<const locum_argument* const> Arguments::kernel_arguments(jobjectArray descriptors) {
  return argument_lists_.emplace_back(each(descriptors, &Arguments::kernel_argument));
}

Control::Control(JNIEnv* env, jobject call, double seconds) : env_(env), call_(call) {
  if (stop_ == nullptr) throw std::bad_alloc();
  control_.seconds = seconds;
  control_.stop = stop_;
  control_.progress = on_progress;
  control_.context = this;
}

void Control::on_progress(void* context, double fraction) {
  const Control& self = *static_cast<Control*>(context);
  const bool go_on = self.env_->CallBooleanMethod(self.call_, callbacks().progress, fraction);
  // Java catches what the user's callback throws, so this can only be an exhausted stack or heap.
  const bool threw = self.env_->ExceptionCheck();
  if (threw) self.env_->ExceptionClear();
  if (threw || !go_on) locum_stop_request(self.stop_);
}

void Control::finish(locum_outcome outcome, locum_result* result) {
  env_->CallVoidMethod(call_, callbacks().finished, static_cast<jint>(outcome), address_of(result));
  if (env_->ExceptionCheck()) locum_result_free(result);
}

}  // namespace locum::java

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* machine, void*) {
  using namespace locum::java;
  void* env = nullptr;
  if (machine->GetEnv(&env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  found_callbacks.machine = machine;
  return find_callbacks(static_cast<JNIEnv*>(env), found_callbacks) ? JNI_VERSION_1_8 : JNI_ERR;
}
