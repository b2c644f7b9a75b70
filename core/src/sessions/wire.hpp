// What the host and a worker say to each other. Both come from one build, so the format is private.
#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "sessions/session.hpp"

namespace locum::detail::wire {

/// A worker from another release is refused.
inline constexpr std::string_view protocol = "locum " LOCUM_VERSION " wire 4";

enum class Kind : std::uint8_t {
  open,      // To the worker, which replies with its devices.
  variants,  // Likewise, with variants.
  batch,     // Steps whose data lies in shared memory. The reply has the seconds that they waited.
  queued,    // Steps with their data. There is no reply.
  finish,    // Waits for what is queued. The reply lists the tasks that changed variant.
  release,   // Buffers to free. There is no reply.
  reply,     // To the host: an outcome, then a result or a failure.
  log,
  ran_as,
};

enum class StepKind : std::uint8_t { allocate, write, read, run };

/// One for a task that is going up, one for a task that computes, and one for a task coming down.
inline constexpr int channel_count = 3;
inline constexpr std::size_t slot_count = 4;
inline constexpr std::size_t slot_bytes = std::size_t{4} << 20;

struct alignas(64) Signals {
  std::atomic<std::uint64_t> heartbeat;
  std::atomic<double> fraction;
  std::atomic<bool> cancel;
};
static_assert(std::atomic<double>::is_always_lock_free);

/// The shared memory. Pages that are never used cost nothing.
struct Shared {
  /// Past the end for what lies elsewhere.
  std::size_t position_of(const std::byte* data) const {
    return reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(this);
  }
  std::byte* at(std::size_t position) { return reinterpret_cast<std::byte*>(this) + position; }
  std::span<std::byte> transfer_memory() { return {at(0), sizeof rings + sizeof landings}; }

  /// The host fills or empties one slot of a ring while the worker is busy with another.
  std::byte rings[channel_count][slot_count * slot_bytes];
  /// Results that fit here are checked where they land.
  std::byte landings[channel_count][std::size_t{32} << 20];
  Signals signals[channel_count];
};

/// What a step that has been read points to.
struct StepMemory {
  std::array<std::string, 4> texts;
  std::vector<BoundOperand> operands;
};

/// Builds one frame: its length, its kind, then values.
class Writer {
 public:
  explicit Writer(Kind kind) {
    bytes_.reserve(512);
    put(std::uint32_t{0}, kind);
  }

  template <class... Values>
  Writer& put(const Values&... values) {
    (put_one(values), ...);
    return *this;
  }

  std::string_view frame() {
    const auto length = static_cast<std::uint32_t>(bytes_.size() - sizeof(std::uint32_t));
    std::memcpy(bytes_.data(), &length, sizeof length);
    return bytes_;
  }

 private:
  template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void put_one(T value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }
  void put_one(std::string_view text);
  void put_one(const Dims& dims);
  void put_one(const Failure& failure);
  void put_one(const ListedDevice& device);
  void put_one(const ListedVariant& variant);
  void put_one(const BoundOperand& operand);
  void put_one(const step::Allocate& step);
  void put_one(const step::Write& step);
  void put_one(const step::Run& step);

  std::string bytes_;
};

/// Reads one frame. A frame that is too short throws a `Failure`.
class Reader {
 public:
  explicit Reader(std::string frame) : bytes_(std::move(frame)) {}

  bool more() const { return position_ < bytes_.size(); }

  template <class T>
  T get() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  bool flag() { return get<std::uint8_t>() != 0; }
  std::string text() { return std::string(take(get<std::uint32_t>())); }
  Dims dims();
  /// Reads an outcome, and throws the failure that follows if it is not `ok`.
  void throw_if_failed();
  ListedDevice device();
  ListedVariant variant();
  /// Without `shared`, what is written is in the frame.
  Step step(StepMemory& memory, Shared* shared);

 private:
  BoundOperand operand();
  std::string_view take(std::size_t count);

  std::string bytes_;
  std::size_t position_ = 0;
};

/// Removes the first frame from `received`, if all of it has arrived.
std::optional<Reader> take_frame(std::string& received);

Failure garbled();

}  // namespace locum::detail::wire
