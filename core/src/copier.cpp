#include "copier.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "packing.hpp"

namespace locum::detail {

void copy_in_parts(const ArrayView& from, const MutableView& to, std::int64_t parts) {
  const auto stride = [&](std::size_t axis) {
    return to.shape()[axis] > 1 ? std::abs(to.strides()[axis]) : 0;
  };
  std::size_t outer = 0;
  for (std::size_t axis = 1; axis < to.rank(); ++axis) {
    if (stride(axis) > stride(outer)) outer = axis;
  }
  const std::int64_t length = to.shape()[outer];
  const std::int64_t each = (length + parts - 1) / parts;
  const auto copy_from = [&](std::int64_t first) {
    const std::int64_t count = std::min(each, length - first);
    copy(from.slice(outer, first, count), to.slice(outer, first, count));
  };
  // The default policy defers a part to this thread if no other can be had.
  std::vector<std::future<void>> others;
  others.reserve(static_cast<std::size_t>(parts));
  for (std::int64_t first = each; first < length; first += each) {
    others.push_back(std::async(copy_from, first));
  }
  copy_from(0);
  for (auto& other : others) other.get();
}

void Copier::copy_distinct(const ArrayView& from, const MutableView& to) const {
  constexpr std::int64_t least_part = 1 << 20;
  constexpr std::int64_t most_parts = 8;
  const ArrayView source(from.data(), distinct(from));
  const MutableView target(to.data(), distinct(to));
  std::int64_t parts = std::min(source.size() * size_of(source.dtype()) / least_part, most_parts);
  if (threads_ > 0) parts = std::min<std::int64_t>(parts, threads_);
  // The other half of the cores are for a worker, which may be copying too.
  if (parts > 1) parts = std::min<std::int64_t>(parts, std::thread::hardware_concurrency() / 2);
  parts > 1 ? copy_in_parts(source, target, parts) : copy(source, target);
}

void Copier::copy_bytes(const std::byte* from, std::byte* to, std::size_t count) const {
  const Layout layout(DType::u8, {static_cast<std::int64_t>(count)});
  copy_distinct({from, layout}, {to, layout});
}

}  // namespace locum::detail
