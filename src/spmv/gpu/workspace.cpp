#include "src/spmv/gpu/workspace.hpp"

#include <algorithm>
#include <utility>

namespace tamis {
namespace detail {

void PlanReaders::add(Stream stream) {
  const std::scoped_lock lock(mutex_);
  if (stream != of_plan_ || is_per_thread(stream)) streams_.push_back(stream);
}

void PlanReaders::mark_end(Stream stream) {
  std::erase_if(ends_, [](const Event& end) { return end.has_passed(); });
  // Another thread's own stream is out of reach, but the default stream waits for it.
  ends_.emplace_back().record(is_per_thread(stream) ? Stream{} : stream);
}

// An error in these two is that of a device on which nothing runs any more.

void PlanReaders::remove(Stream stream) noexcept try {
  const std::scoped_lock lock(mutex_);
  const auto found = std::find(streams_.begin(), streams_.end(), stream);
  if (found == streams_.end()) return;
  streams_.erase(found);
  const DeviceScope scope(device_);
  mark_end(stream);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
}

void PlanReaders::close() noexcept try {
  const std::scoped_lock lock(mutex_);
  const DeviceScope scope(device_);
  for (const Stream stream : std::exchange(streams_, {})) mark_end(stream);
  for (const Event& end : std::exchange(ends_, {})) end.hold_back(of_plan_);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace detail

SpmvWorkspace::SpmvWorkspace(std::unique_ptr<detail::WorkspaceState> state)
    : state_(std::move(state)) {}
SpmvWorkspace::SpmvWorkspace(SpmvWorkspace&&) noexcept = default;
SpmvWorkspace& SpmvWorkspace::operator=(SpmvWorkspace&&) noexcept = default;
SpmvWorkspace::~SpmvWorkspace() = default;

}  // namespace tamis
