// The host's side of resident arrays: uploading and reading.
#include "locum/resident.hpp"

#include <algorithm>
#include <utility>

#include "devices/backend.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "resident/job_state.hpp"
#include "resident/resident_state.hpp"

namespace locum {
namespace {

using namespace detail;

/// Tries the listed devices in order, until one has the value.
class Upload {
 public:
  Upload(JobState& job, Value& value) : job_(job), value_(value) {}

  void run() {
    for (const Selector& selector : job_.engine.chain) {
      if (selector.is_auto() ? try_accelerators() : try_each(selector, false)) return;
    }
  }

 private:
  bool try_accelerators() {
    return std::ranges::any_of(job_.engine.backends, [&](const auto& backend) {
      return backend->loaded() && !backend->last_resort() &&
             try_each({backend->name(), backend.get()}, true);
    });
  }

  bool try_each(const Selector& selector, bool automatic) {
    const auto wanted = [&](Device& device) {
      return std::ranges::count(tried_, &device) == 0 &&
             !(automatic && device.info().type == DeviceType::cpu);
    };
    const auto skip = [&](const Attempt& attempt) {
      if (!automatic || attempt.outcome != Outcome::unsupported) job_.report.skipped(attempt);
    };
    while (Device* device = selector.find(wanted, job_.monitor, skip)) {
      tried_.push_back(device);
      if (try_device(*device)) return true;
    }
    return false;
  }

  bool try_device(Device& device) {
    const auto start = Clock::now();
    try {
      device.health().throw_if_resting();
      const Connection connection = device.connect(job_.monitor);
      if (!connection.session->shares_memory()) send(device, connection);
    } catch (const Failure& failure) {
      if (failure.outcome == Outcome::cancelled) throw;
      job_.report.failed(device, {}, failure, seconds_since(start));
      return false;
    } catch (const SessionEnded&) {
      return try_device(device);
    }
    job_.report.succeeded(device, {}, seconds_since(start));
    job_.report.finished_stage("upload", false, device, {}, seconds_since(start));
    return true;
  }

  void send(Device& device, const Connection& connection) {
    const double limit = task_bytes_limit(device, *connection.session);
    if (static_cast<double>(value_.bytes() + GuardBytes::size) > limit) {
      throw Failure{Outcome::out_of_memory, concat("the array has ", value_.bytes(),
                                                   " bytes, and the device keeps none of ",
                                                   static_cast<std::int64_t>(limit), " or more")};
    }
    if (value_.bytes() > 0) value_.make_copy(device, connection, job_.monitor);
  }

  JobState& job_;
  Value& value_;
  std::vector<Device*> tried_;
};

/// A call's queued task has ended well. `ran_as` is the variant that its plugin named, if any.
void note_finished(Report& report, const std::string& ran_as) {
  for (Attempt& attempt : report.attempts) {
    if (attempt.outcome != Outcome::ok || attempt.message != still_queued) continue;
    attempt.message.clear();
    if (ran_as.empty()) continue;
    for (Report::Stage& stage : report.stages) {
      if (stage.device == attempt.device && stage.name == "main") stage.variant = ran_as;
    }
    attempt.variant = report.variant = ran_as;
  }
}

Resident upload_in(JobState& job, Array data) {
  auto value = std::make_shared<Value>(std::move(data));
  job.or_fail([&] { Upload(job, *value).run(); });
  job.monitor.rethrow_from_callback();
  return ResidentState::make(job.runtime, std::move(value), job.report.take());
}

}  // namespace

Resident Runtime::upload(const ArrayView& data, const Control& control) {
  JobState job(*this, control, "upload", data.dtype(), {data.shape()});
  if (data.data() == nullptr && data.size() > 0)
    job.fail(Outcome::bad_argument, "the array is a null pointer");
  Array dense(data.dtype(), data.shape());
  copy(data, dense);
  return upload_in(job, std::move(dense));
}

Resident Runtime::upload(Array&& data, const Control& control) {
  JobState job(*this, control, "upload", data.dtype(), {data.shape()});
  return upload_in(job, std::exchange(data, Array()));
}

Ownership::Ownership(const Runtime& owner, std::shared_ptr<Value> held, Report made_by)
    : runtime(Engine::share(owner)), value(std::move(held)), report(std::move(made_by)) {}

Ownership::~Ownership() {
  value->abandon();
  if (value->on_host() && value.use_count() > 1) History::note_orphan(value->bytes());
}

Resident ResidentState::make(const Runtime& owner, std::shared_ptr<Value> value, Report made_by) {
  const Layout layout = value->view();
  auto whole = std::make_shared<Ownership>(owner, std::move(value), std::move(made_by));
  return {layout, std::make_shared<ResidentState>(std::move(whole), 0)};
}

Resident ResidentState::make_view(const Resident& array, const Layout& layout,
                                  std::int64_t offset) {
  const ResidentState& state = *array.state_;
  return {layout, std::make_shared<ResidentState>(state.whole_, state.offset_ + offset)};
}

ArrayView ResidentState::dense_copy(const ArrayView& elements) {
  const Array* known = dense_;
  if (known != nullptr) return *known;
  auto made = std::make_unique<Array>(elements.dtype(), elements.shape());
  copy(elements, *made);
  return dense_.compare_exchange_strong(known, made.get()) ? std::as_const(*made.release()).view()
                                                           : known->view();
}

Resident::Resident(const Layout& layout, std::shared_ptr<ResidentState> state)
    : Layout(layout), state_(std::move(state)) {}

ArrayView Resident::view(const Control& control) const {
  Ownership& whole = ResidentState::of(*this);
  Value& value = *whole.value;
  if (!value.on_host()) {
    JobState job(whole.runtime, control, "read", dtype(), {shape()});
    job.or_fail([&] { value.bring_to_host(job); });
    const std::lock_guard lock(whole.report_mutex);
    extend(whole.report, job.report.so_far());
    job.monitor.rethrow_from_callback();
  }
  const ArrayView elements = ResidentState::window_of(*this).onto(value);
  return contiguous() ? ArrayView(elements.data(), Layout(dtype(), shape()))
                      : state_->dense_copy(elements);
}

std::string Resident::device() const {
  const Value& value = *ResidentState::of(*this).value;
  const Device* home = value.home();
  return home != nullptr && value.copy() ? home->id() : std::string();
}

Report Resident::report() const {
  Ownership& whole = ResidentState::of(*this);
  const std::lock_guard lock(whole.report_mutex);
  if (whole.queued && whole.queued->settled) {
    const auto task = std::exchange(whole.queued, nullptr);
    if (!task->failure) note_finished(whole.report, task->ran_as);
  }
  return whole.report;
}

void Resident::require_one_element() const {
  if (size() == 1) return;
  throw Error(Outcome::bad_argument,
              concat("an array of shape ", to_string(shape()), " is not one number"));
}

}  // namespace locum
