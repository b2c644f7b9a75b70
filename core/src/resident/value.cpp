// Moves a resident array's elements to and from its device, and rebuilds them after a loss.
#include "resident/value.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "arrays/packing.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/process.hpp"
#include "resident/job_state.hpp"
#include "resident/late_spot_check.hpp"
#include "resident/spare_addresses.hpp"
#include "transfer/guard_bytes.hpp"

namespace locum::detail {
namespace {

Array reserve(std::int64_t bytes) {
  return SpareAddresses::shared().take(bytes + GuardBytes::size);
}

/// Short second reads spread over a buffer, which the first must agree with.
class SampledReread {
 public:
  SampledReread(BufferId buffer, std::int64_t bytes, std::vector<Step>& steps)
      : gap_(std::max(bytes / most, std::int64_t{1} << 20)) {
    for (std::int64_t at = length; at + length <= bytes && count_ < most; at += gap_) {
      steps.emplace_back(step::Read{buffer, at, samples_[count_++]});
    }
  }

  void check(const std::byte* first_read) const {
    for (std::int64_t i = 0; i < count_; ++i) {
      if (std::memcmp(first_read + length + i * gap_, samples_[i].data(), length) != 0) {
        throw Failure{Outcome::wrong_result, "two reads of the same device memory differ"};
      }
    }
  }

 private:
  static constexpr std::int64_t most = 64;
  static constexpr std::int64_t length = 64;

  std::int64_t gap_;
  std::int64_t count_ = 0;
  std::array<std::array<std::byte, length>, most> samples_{};
};

}  // namespace

ArrayView Window::onto(Value& value) const {
  return {static_cast<const std::byte*>(value.view().data()) + offset, layout};
}

std::vector<ArrayView> Origin::input_views() const {
  std::vector<ArrayView> views;
  views.reserve(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) views.push_back(windows[i].onto(*inputs[i]));
  return views;
}

Value::Value(Array elements)
    : layout_(elements),
      bytes_(packed_bytes(elements)),
      storage_(std::move(elements)),
      on_host_(true) {}

Value::Value(const Layout& layout)
    : layout_(layout), bytes_(packed_bytes(layout)), storage_(reserve(bytes_)) {}

Value::~Value() {
  drop_copy();
  const bool reserved = storage_.dtype() == DType::u8 && storage_.size() > bytes_;
  if (reserved) SpareAddresses::shared().keep(std::move(storage_), true);
}

Device* Value::home() const {
  const std::lock_guard lock(mutex_);
  return fork_generation_ == os::fork_generation() ? home_ : nullptr;
}

void Value::set_home(Device* device) {
  if (home() != device) drop_copy();
  const std::lock_guard lock(mutex_);
  fork_generation_ = os::fork_generation();
  home_ = device;
}

std::shared_ptr<DeviceBuffer> Value::copy() const {
  const std::lock_guard lock(mutex_);
  return copy_ && fork_generation_ == os::fork_generation() && copy_->session() ? copy_ : nullptr;
}

std::shared_ptr<DeviceBuffer> Value::make_copy(Device& device, const Connection& connection,
                                               Monitor& monitor) {
  Session& session = *connection.session;
  // Another's plugin may count on a dropped array's buffer being freed, unless it queues tasks.
  const Backend& backend = device.unit().backend();
  const bool reusable =
      !on_host_ && (device.may_queue() || (backend.shipped() && backend.in_worker()));
  auto made = reusable ? session.spare_buffers().take(bytes_) : nullptr;
  if (!made) {
    made = std::make_shared<DeviceBuffer>(connection.session, connection.index);
    const std::span elements(static_cast<const std::byte*>(view().data()),
                             static_cast<std::size_t>(bytes_));
    const std::array<Step, 2> steps{
        step::Allocate{made->id(), bytes_ + GuardBytes::size},
        on_host_ ? step::Write{made->id(), 0, elements} : GuardBytes::write(made->id(), bytes_)};
    if (!reusable || !device.may_queue() || !session.enqueue(connection.index, steps, 0, monitor))
      session.execute(connection.index, steps, monitor);
  }
  copy_is_reusable_ = reusable;
  drop_copy();
  const std::lock_guard lock(mutex_);
  fork_generation_ = os::fork_generation();
  home_ = &device;
  return copy_ = std::move(made);
}

void Value::drop_copy() noexcept {
  std::shared_ptr<DeviceBuffer> old;
  {
    const std::lock_guard lock(mutex_);
    old.swap(copy_);
    // A forked child must not speak to its parent's worker.
    if (old && fork_generation_ != os::fork_generation()) old->disown();
  }
  if (const auto session = old ? old->session() : nullptr) {
    old.reset();
    session->tidy();
  }
}

std::shared_ptr<const Origin> Value::origin() const {
  const std::lock_guard lock(mutex_);
  return origin_;
}

void Value::set_origin(Origin origin) {
  const std::lock_guard lock(mutex_);
  origin_ = std::make_shared<const Origin>(std::move(origin));
}

void Value::read_back(const DeviceBuffer& copy, Session& session, Monitor& monitor) {
  auto* data = static_cast<std::byte*>(view().data());
  const GuardBytes guard = GuardBytes::expect_at(data + bytes_);
  std::vector<Step> steps{
      step::Read{copy.id(), 0, {data, static_cast<std::size_t>(bytes_ + GuardBytes::size)}}};
  SampledReread second(copy.id(), bytes_, steps);
  session.execute(copy.device(), steps, monitor);
  guard.check();
  second.check(data);
}

bool Value::download(JobState& job) {
  Device* device = home();
  if (device == nullptr || abandoned_) return false;
  const auto start = Clock::now();
  Failure failure{.message = "a resident array was lost with its device", .remembered = true};
  try {
    const auto buffer = copy();
    if (const auto session = buffer ? buffer->session() : nullptr) {
      read_back(*buffer, *session, job.monitor);
      if (const auto made_by = origin(); made_by && made_by->checkable) {
        LateSpotCheck::check(job, *device, *made_by, view(), seconds_since(start));
      }
      return true;
    }
  } catch (const Failure& thrown) {
    if (thrown.outcome == Outcome::cancelled) throw;
    failure = thrown;
    device->health().record_failure(failure);
  } catch (const SessionEnded&) {
  }
  if (const auto made_by = origin(); made_by && made_by->queued && made_by->queued->settled)
    failure = made_by->queued->failure.value_or(failure);
  job.report.failed(*device, {}, failure, seconds_since(start));
  drop_copy();
  return false;
}

void Value::rebuild(JobState& job, const Origin& origin) {
  const Control control = job.monitor.inner_control();
  try {
    Job inner(job.runtime, control, origin.kernel, origin.dtype, origin.shapes);
    origin.recipe(inner, origin.input_views(), view());
    job.report.rebuilt(inner.finish());
  } catch (const Error& error) {
    if (error.outcome() == Outcome::cancelled) throw Failure{Outcome::cancelled, "cancelled"};
    job.report.rebuilt(error.report());
    job.fail(error.outcome(), concat("a resident array cannot be rebuilt yet: ", error.what()));
  }
}

// A forked child may inherit it locked, by a thread that the child does not have.
std::timed_mutex& Value::fetch_mutex() {
  const std::lock_guard lock(mutex_);
  const std::uint64_t now = os::fork_generation();
  if (std::exchange(fetch_mutex_generation_, now) != now) std::construct_at(&fetch_mutex_);
  return fetch_mutex_;
}

// `fetch` says whether it has filled the addresses.
template <class Fetch>
bool Value::fetch_once(JobState& job, const Fetch& fetch) {
  const auto turn = job.monitor.lock(fetch_mutex());
  if (on_host_) return true;
  if (storage_.size() == 0) storage_ = reserve(bytes_);
  if (!fetch()) return false;
  on_host_ = true;
  const std::lock_guard lock(mutex_);
  origin_.reset();
  return true;
}

void Value::bring_to_host(JobState& job) {
  if (on_host_) return;
  const std::shared_ptr<const Origin> made_by = origin();  // So that it dies outside any lock.
  if (fetch_once(job, [&] { return download(job); })) return;
  for (const auto& input : made_by->inputs) input->bring_to_host(job);
  fetch_once(job, [&] { return rebuild(job, *made_by), true; });
}

void Value::abandon() noexcept {
  abandoned_ = true;
  auto spare = copy_is_reusable_ ? copy() : nullptr;
  drop_copy();
  const std::unique_lock turn(fetch_mutex(), std::try_to_lock);
  try {
    if (const auto session = spare ? spare->session() : nullptr) {
      session->spare_buffers().keep(bytes_, std::move(spare));
      session->tidy();
    }
    if (turn && !on_host_) SpareAddresses::shared().keep(std::exchange(storage_, Array()), false);
  } catch (const std::bad_alloc&) {  // Then the addresses stay reserved.
  }
}

}  // namespace locum::detail
