// A header-only helper for writing a plugin in C++. plugin.h is the contract.
//
//   class Backend {
//    public:
//     explicit Backend(Host host);
//     std::vector<Device> devices();
//     std::vector<Variant> variants(int device, std::string_view kernel, std::string_view program);
//     void run(int device, std::string_view variant, const Task& task, const Control& control);
//     // Optional: allocate, free, write and read; finish_queued; static std::vector<Unit> units().
//   };
//   LOCUM_DEFINE_PLUGIN(Backend, "name", flags)
//
// A function fails by throwing `Failure`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "locum/plugin.h"

namespace locum::plugin {

class Failure : public std::runtime_error {
 public:
  Failure(locum_outcome outcome, const std::string& message, std::int32_t code = 0,
          std::uint32_t flags = 0)
      : std::runtime_error(message), outcome_(outcome), code_(code), flags_(flags) {}

  locum_outcome outcome() const { return outcome_; }
  std::int32_t code() const { return code_; }
  std::uint32_t flags() const { return flags_; }

 private:
  locum_outcome outcome_;
  std::int32_t code_;
  std::uint32_t flags_;
};

struct Unit {
  std::string name{};
  std::vector<std::string> environment{};
};

struct Device {
  std::string name{};
  std::string driver{};
  std::string key{};
  std::int32_t type = LOCUM_DEVICE_CPU;
  std::uint32_t flags = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t largest_buffer_bytes = 0;
};

struct Variant {
  std::string name{};
  std::string fingerprint{};
  std::uint32_t flags = 0;
  double speed = 0;
  std::string tuning{};
  std::string shapes{};
};

class Host {
 public:
  explicit Host(const locum_host& host) : host_(&host) {}

  int threads() const { return host_->threads; }
  std::span<std::byte> transfer_memory() const {
    if (host_->struct_size <= offsetof(locum_host, transfer_bytes)) return {};
    return {static_cast<std::byte*>(host_->transfer_memory),
            static_cast<std::size_t>(host_->transfer_bytes)};
  }
  bool has_cache() const { return host_->cache_dir[0] != '\0'; }
  void log(std::int32_t level, const std::string& message) const {
    host_->log(host_->context, level, message.c_str());
  }

  std::optional<std::vector<unsigned char>> cache_load(const std::string& key) const {
    std::optional<std::vector<unsigned char>> entry;
    const auto found = [](void* user, const void* data, std::size_t size) {
      const auto* bytes = static_cast<const unsigned char*>(data);
      static_cast<decltype(entry)*>(user)->emplace(bytes, bytes + size);
    };
    host_->cache_load(host_->context, key.c_str(), found, &entry);
    return entry;
  }
  void cache_store(const std::string& key, std::span<const unsigned char> bytes) const {
    host_->cache_store(host_->context, key.c_str(), bytes.data(), bytes.size());
  }

 private:
  const locum_host* host_;
};

class Control {
 public:
  explicit Control(const locum_control& control) : control_(&control) {}

  void progress(double fraction) const { control_->progress(control_->context, fraction); }
  bool cancelled() const { return control_->cancelled(control_->context) != 0; }
  void throw_if_cancelled() const {
    if (cancelled()) throw Failure(LOCUM_CANCELLED, "cancelled");
  }
  void ran_as(const std::string& variant) const {
    if (control_->struct_size > offsetof(locum_control, ran_as)) {
      control_->ran_as(control_->context, variant.c_str());
    }
  }

 private:
  const locum_control* control_;
};

class Task {
 public:
  explicit Task(const locum_task& task) : task_(&task) {}

  std::string_view kernel() const { return task_->kernel; }
  std::string_view program() const { return task_->program; }
  bool unproved() const { return (task_->flags & LOCUM_TASK_UNPROVED) != 0; }
  bool no_wait() const { return (task_->flags & LOCUM_TASK_NO_WAIT) != 0; }
  int operand_count() const { return task_->operand_count; }

  const locum_operand& operand(int index) const {
    if (index >= operand_count()) throw Failure(LOCUM_BAD_ARGUMENT, "the task lacks an operand");
    return *task_->operands[index];
  }

  /// An operand's first element, for a plugin that works in host memory.
  template <class T>
  T* data(int index) const {
    return static_cast<T*>(operand(index).buffer) + operand(index).offset;
  }

  /// The parameters. Fields that are newer than the host are zero.
  template <class Params>
  Params params() const {
    Params params{};
    std::memcpy(&params, task_->params, std::min(sizeof params, task_->params_size));
    return params;
  }
  std::span<const std::byte> param_bytes() const {
    return {static_cast<const std::byte*>(task_->params), task_->params_size};
  }

 private:
  const locum_task* task_;
};

namespace detail {

inline locum_outcome describe(locum_status* status, locum_outcome outcome, std::string_view text) {
  status->message[text.copy(status->message, status->message_capacity - 1)] = '\0';
  return outcome;
}

template <class Function>
locum_outcome guard(locum_status* status, const Function& function) noexcept {
  try {
    function();
    return LOCUM_OK;
  } catch (const Failure& failure) {
    status->code = failure.code();
    status->flags = failure.flags();
    return describe(status, failure.outcome(), failure.what());
  } catch (const std::bad_alloc&) {
    return describe(status, LOCUM_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return describe(status, LOCUM_DEVICE_LOST, error.what());
  } catch (...) {
    return describe(status, LOCUM_DEVICE_LOST, "an exception of an unknown type");
  }
}

template <class Backend>
struct Adapter {
  static Backend& self(void* instance) { return *static_cast<Backend*>(instance); }

  static locum_outcome create(const locum_host* host, void** instance, locum_status* status) {
    return guard(status, [&] { *instance = new Backend(Host(*host)); });
  }

  static void destroy(void* instance) { delete &self(instance); }

  static locum_outcome list_devices(void* instance, void (*add)(void*, const locum_device*),
                                    void* list, locum_status* status) {
    return guard(status, [&] {
      for (const Device& d : self(instance).devices()) {
        const locum_device entry{
            sizeof entry, d.name.c_str(), d.driver.c_str(), d.key.c_str(),
            d.type,       d.flags,        d.memory_bytes,   d.largest_buffer_bytes};
        add(list, &entry);
      }
    });
  }

  static locum_outcome list_variants(void* instance, std::int32_t device, const char* kernel,
                                     const char* program, void (*add)(void*, const locum_variant*),
                                     void* list, locum_status* status) {
    return guard(status, [&] {
      for (const Variant& v : self(instance).variants(device, kernel, program)) {
        const std::uint32_t flags = v.flags | (v.shapes.empty() ? 0 : LOCUM_VARIANT_TUNABLE);
        const locum_tunable_variant entry{
            {sizeof entry, v.name.c_str(), v.fingerprint.c_str(), flags, v.speed},
            v.tuning.c_str(),
            v.shapes.c_str()};
        add(list, &entry.variant);
      }
    });
  }

  static locum_outcome run(void* instance, std::int32_t device, const char* variant,
                           const locum_task* task, const locum_control* control,
                           locum_status* status) {
    return guard(status,
                 [&] { self(instance).run(device, variant, Task(*task), Control(*control)); });
  }

  static locum_outcome allocate(void* instance, std::int32_t device, std::int64_t size,
                                void** buffer, locum_status* status) {
    return guard(status, [&] { *buffer = self(instance).allocate(device, size); });
  }

  static void free(void* instance, std::int32_t device, void* buffer) noexcept {
    self(instance).free(device, buffer);
  }

  static locum_outcome write(void* instance, std::int32_t device, void* buffer, std::int64_t offset,
                             const void* data, std::int64_t size, locum_status* status) {
    return guard(status, [&] { self(instance).write(device, buffer, offset, data, size); });
  }

  static locum_outcome read(void* instance, std::int32_t device, void* buffer, std::int64_t offset,
                            void* data, std::int64_t size, locum_status* status) {
    return guard(status, [&] { self(instance).read(device, buffer, offset, data, size); });
  }

  static locum_outcome finish(void* instance, std::int32_t device, locum_status* status) {
    return guard(status, [&] { self(instance).finish_queued(device); });
  }

  static locum_outcome list_units(void (*add)(void*, const locum_unit*), void* list,
                                  locum_status* status) {
    return guard(status, [&] {
      for (const Unit& unit : Backend::units()) {
        std::vector<const char*> settings(unit.environment.size() + 1, nullptr);
        std::transform(unit.environment.begin(), unit.environment.end(), settings.begin(),
                       [](const std::string& setting) { return setting.c_str(); });
        const locum_unit entry{sizeof entry, unit.name.c_str(), settings.data()};
        add(list, &entry);
      }
    });
  }
};

}  // namespace detail

template <class Backend>
locum_plugin make_table(const char* name, std::uint32_t flags) {
  using Adapter = detail::Adapter<Backend>;
  locum_plugin table{};
  table.struct_size = sizeof table;
  table.abi_version = LOCUM_ABI_VERSION;
  table.flags = flags;
  table.name = name;
  table.create = Adapter::create;
  table.destroy = Adapter::destroy;
  table.list_devices = Adapter::list_devices;
  table.list_variants = Adapter::list_variants;
  table.run = Adapter::run;
  if constexpr (requires { &Backend::allocate; }) {
    table.allocate = Adapter::allocate;
    table.free = Adapter::free;
    table.write = Adapter::write;
    table.read = Adapter::read;
  }
  if constexpr (requires { Backend::units(); }) table.list_units = Adapter::list_units;
  if constexpr (requires { &Backend::finish_queued; }) table.finish = Adapter::finish;
  return table;
}

}  // namespace locum::plugin

#define LOCUM_DEFINE_PLUGIN(Backend, name, flags)                                      \
  extern "C" const locum_plugin* locum_plugin_entry(uint32_t) {                        \
    static const locum_plugin table = locum::plugin::make_table<Backend>(name, flags); \
    return &table;                                                                     \
  }
