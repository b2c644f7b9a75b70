// Turns steps into calls of the plugin's C functions.
#include "sessions/local_session.hpp"

#include <boost/container/small_vector.hpp>

#include "platform/float_mode.hpp"
#include "platform/paths.hpp"
#include "platform/signal_handlers.hpp"
#include "sessions/plugin_file.hpp"

namespace locum::detail {
namespace {

void add_device(void* list, const locum_device* theirs) {
  const locum_device device = read_sized(theirs);
  const bool known_type = device.type == LOCUM_DEVICE_CPU || device.type == LOCUM_DEVICE_GPU;
  static_cast<std::vector<ListedDevice>*>(list)->push_back(
      {{.name = text_or_empty(device.name),
        .driver = text_or_empty(device.driver),
        .type = known_type ? static_cast<DeviceType>(device.type) : DeviceType::accelerator,
        .f64 = (device.flags & LOCUM_DEVICE_F64) != 0,
        .memory_bytes = device.memory_bytes,
        .largest_buffer_bytes = device.largest_buffer_bytes},
       text_or_empty(device.key),
       (device.flags & LOCUM_DEVICE_NO_WATCHDOG) == 0,
       (device.flags & LOCUM_DEVICE_OVERLAPS) != 0});
}

void add_variant(void* list, const locum_variant* theirs) {
  const locum_variant variant = read_sized(theirs);
  locum_tunable_variant more{};
  if ((variant.flags & LOCUM_VARIANT_TUNABLE) != 0 && variant.struct_size >= sizeof more) {
    more = *reinterpret_cast<const locum_tunable_variant*>(theirs);
  }
  static_cast<std::vector<ListedVariant>*>(list)->push_back(
      {text_or_empty(variant.name), text_or_empty(variant.fingerprint),
       (variant.flags & LOCUM_VARIANT_IN_PLACE) != 0, variant.speed, text_or_empty(more.tuning),
       text_or_empty(more.shapes)});
}

/// Nothing may be thrown back across the C interface, and a lost log line or entry is harmless.
template <class Function>
void serve_plugin(const Function& function) noexcept {
  try {
    function();
  } catch (...) {
  }
}

locum_control control_for(Monitor& monitor) {
  return {
      sizeof(locum_control), &monitor,
      [](void* context, double fraction) { static_cast<Monitor*>(context)->progress(fraction); },
      [](void* context) -> std::int32_t { return static_cast<Monitor*>(context)->cancelled(); },
      [](void* context, const char* variant) {
        serve_plugin([&] { static_cast<Monitor*>(context)->ran_as(text_or_empty(variant)); });
      }};
}

}  // namespace

template <class Function>
void LocalSession::guarded(const Function& function) {
  if (!guard_host_) return function();
  const os::KeepSignalHandlers handlers(reinterpret_cast<const void*>(plugin_.create));
  const os::DefaultFloatMode mode;
  function();
}

LocalSession::LocalSession(const locum_plugin& plugin, HostServices services, Place place)
    : plugin_(plugin),
      services_(std::move(services)),
      cache_(services_.cache_folder),
      cache_folder_(os::to_text(cache_.folder())),
      host_(make_host()),
      guard_host_(place == Place::host && (plugin.flags & LOCUM_PLUGIN_ISOLATE) != 0),
      instance_(nullptr, plugin.destroy) {
  shares_memory_ = plugin.allocate == nullptr && place == Place::host;
  // In a worker, the host has arranged the turns.
  concurrent_ = (plugin.flags & LOCUM_PLUGIN_THREAD_SAFE) != 0 || place == Place::worker;
  guarded([&] {
    void* instance = nullptr;
    call_plugin([&](locum_status* status) { return plugin_.create(&host_, &instance, status); });
    instance_.reset(instance);
    list_devices();
  });
}

LocalSession::~LocalSession() {
  guarded([&] {
    while (!allocations_.empty()) free_buffers(0, std::array{allocations_.begin()->first});
    plugin_.destroy(instance_.release());
  });
}

locum_host LocalSession::make_host() {
  locum_host host{};
  host.struct_size = sizeof host;
  host.context = this;
  host.version = LOCUM_VERSION;
  host.cache_dir = cache_folder_.c_str();
  host.threads = services_.threads;
  host.transfer_memory = services_.transfer_memory.data();
  host.transfer_bytes = std::ssize(services_.transfer_memory);
  host.log = [](void* self, std::int32_t level, const char* message) {
    const auto known = static_cast<LogLevel>(std::clamp<int>(level, 0, LOCUM_LOG_ERROR));
    serve_plugin([&] { static_cast<LocalSession*>(self)->services_.log(known, message); });
  };
  host.cache_load = [](void* self, const char* key, void (*found)(void*, const void*, std::size_t),
                       void* user) {
    serve_plugin([&] {
      const auto entry = static_cast<LocalSession*>(self)->cache_.load(key);
      if (entry) found(user, entry->data(), entry->size());
    });
  };
  host.cache_store = [](void* self, const char* key, const void* data, std::size_t size) {
    serve_plugin([&] {
      static_cast<LocalSession*>(self)->cache_.store(key, {static_cast<const char*>(data), size});
    });
  };
  return host;
}

void LocalSession::list_devices() try {
  call_plugin([&](locum_status* status) {
    return plugin_.list_devices(instance_.get(), add_device, &devices_, status);
  });
} catch (const Failure& failure) {
  if (failure.outcome != Outcome::unsupported) throw;
  devices_.clear();
  why_no_devices_ = failure.message;
}

std::vector<ListedVariant> LocalSession::list_variants(int device, const char* kernel,
                                                       const char* program, Monitor&) {
  std::vector<ListedVariant> variants;
  guarded([&] {
    call_plugin([&](locum_status* status) {
      return plugin_.list_variants(instance_.get(), device, kernel, program, add_variant, &variants,
                                   status);
    });
  });
  return variants;
}

double LocalSession::run_steps(int, int device, std::span<const Step> steps, Monitor& monitor,
                               ThreadTeam*) {
  guarded([&] {
    for (const Step& step : steps) {
      monitor.throw_if_cancelled();
      std::visit([&](const auto& which) { perform(device, which, monitor); }, step);
    }
  });
  return 0;
}

void LocalSession::launch(int device, const step::Run& step, Monitor& monitor) {
  perform(device, step, monitor, plugin_.finish != nullptr ? LOCUM_TASK_NO_WAIT : 0);
}

void LocalSession::finish_launches(int device) {
  if (plugin_.finish == nullptr) return;
  call_plugin(
      [&](locum_status* status) { return plugin_.finish(instance_.get(), device, status); });
}

void LocalSession::perform(int device, const step::Allocate& step, Monitor&) {
  Allocation allocation{device, nullptr, std::nullopt};
  if (plugin_.allocate == nullptr) {
    allocation.handle = allocation.stand_in.emplace(DType::u8, Dims{step.bytes}).view().data();
  } else {
    call_plugin([&](locum_status* status) {
      return plugin_.allocate(instance_.get(), device, step.bytes, &allocation.handle, status);
    });
  }
  const std::lock_guard lock(allocations_mutex_);
  allocations_.emplace(step.buffer, std::move(allocation));
}

void LocalSession::perform(int device, const step::Write& step, Monitor&) {
  void* handle = handle_of(step.buffer);
  if (plugin_.write == nullptr) {
    std::memcpy(static_cast<std::byte*>(handle) + step.offset, step.data.data(), step.data.size());
    return;
  }
  call_plugin([&](locum_status* status) {
    return plugin_.write(instance_.get(), device, handle, step.offset, step.data.data(),
                         std::ssize(step.data), status);
  });
}

void LocalSession::perform(int device, const step::Read& step, Monitor&) {
  void* handle = handle_of(step.buffer);
  if (plugin_.read == nullptr) {
    std::memcpy(step.data.data(), static_cast<std::byte*>(handle) + step.offset, step.data.size());
    return;
  }
  call_plugin([&](locum_status* status) {
    return plugin_.read(instance_.get(), device, handle, step.offset, step.data.data(),
                        std::ssize(step.data), status);
  });
}

void LocalSession::perform(int device, const step::Run& step, Monitor& monitor,
                           std::uint32_t flags) {
  boost::container::small_vector<locum_operand, 12> operands;
  boost::container::small_vector<const locum_operand*, 12> pointers;
  for (const BoundOperand& bound : step.operands) {
    operands.push_back(
        {sizeof(locum_operand), bound.buffer == 0 ? bound.host : handle_of(bound.buffer),
         bound.offset, static_cast<std::int32_t>(bound.layout.dtype()),
         static_cast<std::uint32_t>(bound.access), static_cast<std::int32_t>(bound.layout.rank()),
         bound.layout.shape().begin(), bound.layout.strides().begin()});
  }
  for (const locum_operand& operand : operands) pointers.push_back(&operand);
  const locum_task task{sizeof task,
                        step.kernel,
                        step.program,
                        step.params.data(),
                        step.params.size(),
                        pointers.data(),
                        static_cast<std::int32_t>(pointers.size()),
                        flags | (step.unproved ? LOCUM_TASK_UNPROVED : 0)};
  const locum_control control = control_for(monitor);
  call_plugin([&](locum_status* status) {
    const locum_outcome outcome =
        plugin_.run(instance_.get(), device, step.variant, &task, &control, status);
    // A plugin cannot cancel a call that the caller still wants.
    return outcome == LOCUM_CANCELLED && !monitor.cancelled() ? LOCUM_DEVICE_LOST : outcome;
  });
}

void* LocalSession::handle_of(BufferId buffer) {
  const std::lock_guard lock(allocations_mutex_);
  return allocations_.at(buffer).handle;
}

void LocalSession::free_buffers(int, std::span<const BufferId> buffers) noexcept {
  const std::lock_guard lock(allocations_mutex_);
  for (const BufferId buffer : buffers) {
    const auto node = allocations_.extract(buffer);  // Absent if its allocation failed.
    if (node && !node.mapped().stand_in) {
      plugin_.free(instance_.get(), node.mapped().device, node.mapped().handle);
    }
  }
}

}  // namespace locum::detail
