#include "devices/on_device.hpp"

#include <map>
#include <sstream>

#include "platform/processor.hpp"

namespace locum::test {
namespace {

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

std::string device_id() { return setting("LOCUM_BACKEND", "cpu:0"); }

LogBook& log_book() {
  static LogBook book;
  return book;
}

}  // namespace

Strings variants_under_test() {
  Strings variants;
  std::istringstream listed(setting("LOCUM_TEST_VARIANTS", ""));
  for (std::string name; std::getline(listed, name, ',');) variants.push_back(name);
  if (!variants.empty()) return variants;
#ifdef __aarch64__
  if (os::sve_vector_bytes() == 32) variants.emplace_back("sve256");
  variants.emplace_back("neon");
#else
#ifdef __GNUC__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    variants.emplace_back("avx512");
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    variants.emplace_back("avx2");
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("aes"))
    variants.emplace_back("sse4");
#endif
  variants.emplace_back("portable");
#endif
  return variants;
}

std::filesystem::path published(const std::string& name) {
  return std::filesystem::path(setting("LOCUM_TEST_DATA", LOCUM_TEST_DATA)) / name;
}

// Oclgrind reports races and stray accesses only by printing them.
OnDevice::~OnDevice() {
  Strings printed = log_book().with(" printed: ");
  // Mesa says this of its own maths library's tables, whose address is indeed uniform.
  std::erase_if(printed, [](const std::string& line) {
    return line.find("Treating load_kernel_arg in control flow as uniform") != std::string::npos;
  });
  EXPECT_THAT(printed, testing::IsEmpty());
  log_book().clear();
}

Runtime& OnDevice::runtime() {
  LogBook& book = log_book();
  static std::map<std::string, Runtime> runtimes;
  const RuntimeOptions options{.backend = device_id(),
                               .strict = true,
                               .log_level = LogLevel::info,
                               .log_sink = book.sink(),
                               .variant = GetParam()};
  return runtimes.try_emplace(GetParam(), options).first->second;
}

bool OnDevice::has_f64() { return setting("LOCUM_TEST_F64", "1") == "1"; }

bool OnDevice::on_cpu_plugin() { return device_id() == "cpu:0"; }

int OnDevice::size_class() {
  const std::string size = setting("LOCUM_TEST_SIZE", "full");
  if (size == "tiny") return 0;
  return size == "full" && GetParam() == variants_under_test().front() ? 2 : 1;
}

void OnDevice::expect_ran(const Report& report, const std::string& variant) {
  ASSERT_EQ(story(report), Strings{device_id() + ' ' + variant + " ok"});
  EXPECT_EQ(report.device, device_id());
  const auto device = std::ranges::find(report.devices, report.device, &Report::Device::id);
  EXPECT_THAT(device->name, testing::HasSubstr(setting("LOCUM_TEST_NAME", "")));
}

}  // namespace locum::test
