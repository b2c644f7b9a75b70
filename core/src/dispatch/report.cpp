// Reports, device lists and diagnoses as JSON.
#include "locum/report.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "locum/doctor.hpp"
#include "locum/runtime.hpp"

namespace locum {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json as_json(const Attempt& attempt) {
  return {{"device", attempt.device},
          {"variant", attempt.variant},
          {"outcome", to_string(attempt.outcome)},
          {"code", attempt.code},
          {"message", attempt.message},
          {"seconds", attempt.seconds},
          {"count", attempt.count},
          {"remembered", attempt.remembered}};
}

Json as_json(const Report::Stage& stage) {
  return {{"name", stage.name},
          {"device", stage.device},
          {"variant", stage.variant},
          {"seconds", stage.seconds}};
}

Json as_json(const Report::Device& device) {
  return {{"id", device.id}, {"name", device.name}, {"driver", device.driver}};
}

Json as_json(const Dims& shape) { return std::vector<std::int64_t>(shape.begin(), shape.end()); }

Json as_json(const DeviceInfo& device) {
  return {{"id", device.id},
          {"name", device.name},
          {"type", to_string(device.type)},
          {"f64", device.f64},
          {"driver", device.driver},
          {"memory_bytes", device.memory_bytes},
          {"largest_buffer_bytes", device.largest_buffer_bytes},
          {"resting_seconds", device.resting_seconds},
          {"losses", device.losses},
          {"last_failure", device.last_failure ? as_json(*device.last_failure) : Json()}};
}

Json as_json(const Diagnosis::Program& program);

template <class Item>
Json as_json(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(as_json(item));
  return list;
}

Json as_json(const Diagnosis::Program& program) {
  return {{"kernel", program.kernel},
          {"program", program.key},
          {"device", text_or_null(program.device)},
          {"variant", text_or_null(program.variant)},
          {"attempts", as_json(program.attempts)}};
}

Json as_json(const DeviceList& list) {
  return {{"version", version()},
          {"devices", as_json(list.devices)},
          {"skipped", as_json(list.skipped)}};
}

// A driver's text need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string_view version() { return LOCUM_VERSION; }

std::string_view to_string(Outcome outcome) {
  constexpr std::array names{"ok",           "bad_argument",   "cancelled",
                             "unsupported",  "launch_refused", "build_failed",
                             "wrong_result", "out_of_memory",  "device_lost",
                             "crashed",      "timed_out"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string_view to_string(DeviceType type) {
  return type == DeviceType::cpu ? "cpu" : type == DeviceType::gpu ? "gpu" : "accelerator";
}

// `share` lies in what was padding, so a program built before it may have left anything there.
static_assert(sizeof(Attempt) == 3 * sizeof(std::string) + 32);

std::map<std::string, double> shares(const Report& report) {
  std::map<std::string, double> by_device;
  double total = 0;
  for (const Attempt& attempt : report.attempts) {
    if (attempt.outcome != Outcome::ok || !(attempt.share > 0) || std::isinf(attempt.share))
      continue;
    by_device[attempt.device] += attempt.share;
    total += attempt.share;
  }
  if (by_device.empty() && !report.device.empty()) return {{report.device, 1}};
  // Small tasks cost more than their part of the whole, so their counts add up to more.
  for (auto& entry : by_device)
    entry.second /= report.device.empty() ? std::max(total, 1.0) : total;
  return by_device;
}

std::string to_json(const Report& report) {
  return dump({{"kernel", report.kernel},
               {"device", text_or_null(report.device)},
               {"variant", text_or_null(report.variant)},
               {"seconds", report.seconds},
               {"version", version()},
               {"dtype", to_string(report.dtype)},
               {"shapes", as_json(report.shapes)},
               {"attempts", as_json(report.attempts)},
               {"stages", as_json(report.stages)},
               {"devices", as_json(report.devices)},
               {"shares", shares(report)}});
}

std::string to_json(const DeviceList& list) { return dump(as_json(list)); }

std::string to_json(const Diagnosis& diagnosis) {
  Json json = as_json(diagnosis.devices);
  json["healthy"] = diagnosis.healthy;
  json["programs"] = as_json(diagnosis.programs);
  return dump(json);
}

}  // namespace locum
