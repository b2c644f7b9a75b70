// Runs a task's launches, and checks that every work-group signed for its work.
#include "device.hpp"

#include "errors.hpp"

namespace locum::opencl {

OpenDevice::OpenDevice(plugin::Host host, const Facts& facts, const cl::Device& device)
    : facts_(facts),
      device_(device),
      context_(device),
      queue_(context_, device),
      programs_(host, facts, context_, device_),
      memory_(facts, context_),
      transfers_(host, facts, context_, device_, queue_),
      receipt_{{context_, CL_MEM_READ_WRITE, sizeof(Receipt)}, sizeof(Receipt)} {}

void OpenDevice::run(const Kernel& kernel, std::string_view variant, const plugin::Task& task,
                     const plugin::Control& control) {
  variant_ = variant;
  sizes_ = sizes_in(variant);
  task_ = &task;
  control_ = &control;
  if (!receipt_in_step_) {
    expected_ = {0, 0, 3};
    queue_.enqueueWriteBuffer(receipt_.buffer, CL_TRUE, 0, sizeof expected_, expected_.data());
    tables_.clear();
  }
  receipt_in_step_ = false;
  scratch_.clear();
  kernel.run(*this, variant.substr(0, variant.find(':')), task);
  receipt_in_step_ = true;
  if (!task.no_wait()) finish();
  // Only a later launch in the same queue can get this memory before `finish`.
  for (auto& allocation : scratch_) memory_.free(std::move(allocation));
}

void OpenDevice::finish() {
  constexpr std::size_t most_tables = 16;
  receipt_in_step_ = false;
  collect_receipt();
  receipt_in_step_ = true;
  if (tables_.size() <= most_tables) return;
  for (auto& entry : tables_) memory_.free(std::move(entry.second));
  tables_.clear();
}

ProgramLimits OpenDevice::build(const Source& source) {
  return make_current(programs_.get(source, task_->unproved()));
}

std::int64_t OpenDevice::use_for_program(const std::function<Source()>& make) {
  std::string name(variant_);
  name.append(" ").append(task_->kernel()).append(" ").append(task_->program());
  return std::min(make_current(programs_.get(name, make, task_->unproved())).items,
                  facts_.group_limit);
}

ProgramLimits OpenDevice::make_current(BuiltKernel& built) {
  current_ = &built.kernel;
  control_->progress(0);  // The build and the launch each get the whole timeout.
  control_->throw_if_cancelled();
  return built.limits;
}

void OpenDevice::launch(const Arguments& arguments, std::int64_t groups, std::int64_t items) {
  if (groups == 0) return;
  // Some devices count work-items in 32 bits, whatever they claim.
  if (groups > (std::int64_t{1} << 31) / items) {
    throw plugin::Failure(LOCUM_OUT_OF_MEMORY, "the task needs too many work-items for one launch");
  }
  set_arguments(arguments, 0);
  // Always with a local size: left to choose one, some drivers abort.
  queue_.enqueueNDRangeKernel(*current_, cl::NullRange, cl::NDRange(groups * items),
                              cl::NDRange(items));
  expected_[0] += static_cast<cl_uint>(groups);
}

void OpenDevice::launch(const Arguments& arguments, const Grid& grid, std::uint64_t raw_sum) {
  const auto range = [&](const Triple& sizes) {
    return grid.dimensions == 1   ? cl::NDRange(sizes[0])
           : grid.dimensions == 2 ? cl::NDRange(sizes[0], sizes[1])
                                  : cl::NDRange(sizes[0], sizes[1], sizes[2]);
  };
  set_arguments(arguments, raw_sum);
  try {
    queue_.enqueueNDRangeKernel(*current_, range(grid.offset), range(grid.global),
                                range(grid.local));
  } catch (const cl::Error& error) {
    if (error.err() == CL_INVALID_WORK_GROUP_SIZE || error.err() == CL_INVALID_WORK_ITEM_SIZE)
      throw;
    // Any other refusal may be for these sizes alone.
    const plugin::Failure failure = failure_from(error.err(), error.what());
    throw plugin::Failure(failure.outcome(), failure.what(), failure.code(),
                          LOCUM_STATUS_THIS_TASK_ONLY);
  }
  ++expected_[0];
}

void OpenDevice::set_arguments(const Arguments& arguments, std::uint64_t raw_sum) {
  facts_.require_arguments(std::ssize(arguments.values()));
  cl_uint index = 0;
  cl_ulong seal = 0x5EA1 + raw_sum;
  for (const Arguments::Value& value : arguments.values()) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      current_->setArg(index++, static_cast<cl_long>(*number));
      seal += static_cast<cl_ulong>(*number);
    } else if (const auto* raw = std::get_if<Arguments::Raw>(&value)) {
      current_->setArg(index++, raw->bytes, raw->data);
    } else {
      current_->setArg(index++, static_cast<const Allocation*>(std::get<void*>(value))->buffer);
    }
  }
  current_->setArg(index++, receipt_.buffer);
  current_->setArg(index, seal);
}

void OpenDevice::wait(double fraction_done) {
  queue_.finish();
  control_->progress(fraction_done);
  control_->throw_if_cancelled();
}

void OpenDevice::ran_as(std::string_view variant) {
  const std::string_view sizes = variant_.substr(std::min(variant_.find(':'), variant_.size()));
  control_->ran_as(std::string(variant).append(sizes));
}

void OpenDevice::write(void* buffer, std::span<const std::byte> bytes) {
  transfers_.write(*static_cast<const Allocation*>(buffer), 0, bytes.data(), std::ssize(bytes));
}

void OpenDevice::zero(void* buffer, std::int64_t offset, std::int64_t bytes) {
  const cl::Buffer& memory = static_cast<const Allocation*>(buffer)->buffer;
  const std::int64_t in_words = offset % 4 == 0 ? bytes / 4 * 4 : 0;
  if (in_words > 0) queue_.enqueueFillBuffer(memory, cl_uint{0}, offset, in_words);
  if (bytes > in_words)
    queue_.enqueueFillBuffer(memory, cl_uchar{0}, offset + in_words, bytes - in_words);
}

void* OpenDevice::scratch(std::int64_t bytes) {
  return scratch_.emplace_back(memory_.allocate(bytes)).get();
}

void* OpenDevice::table(std::vector<std::int64_t> numbers) {
  const auto [entry, is_new] = tables_.try_emplace(std::move(numbers));
  auto& [kept, memory] = *entry;
  if (is_new) {
    const std::size_t bytes = std::span(kept).size_bytes();
    memory = memory_.allocate(static_cast<std::int64_t>(bytes));
    queue_.enqueueWriteBuffer(memory->buffer, CL_FALSE, 0, bytes, kept.data());
  }
  return memory.get();
}

void OpenDevice::collect_receipt() {
  received_ = {};
  // It blocks, because NVIDIA's driver takes 60 microseconds longer over a read that does not.
  transfers_.read(receipt_, 0, received_.data(), sizeof received_);
  queue_.finish();  // Some drivers report a failed launch only here.
  if (received_ == expected_) return;
  if (received_[0] == expected_[0] && received_[2] == expected_[2]) {
    throw plugin::Failure(LOCUM_LAUNCH_REFUSED, "the driver cut the kernel's loops short", 0,
                          LOCUM_STATUS_THIS_TASK_ONLY);
  }
  throw plugin::Failure(
      LOCUM_WRONG_RESULT,
      "the launch reported success, but its work-groups did not sign for their work");
}

}  // namespace locum::opencl
