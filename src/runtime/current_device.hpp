// Which of a machine's GPUs is current.
#pragma once

#include <optional>
#include <type_traits>

#include "tamis/where.hpp"

namespace tamis::detail {

/// Throws NoDeviceError.
int current_device();

/// Makes device `turn`, modulo their number, current, and returns it. Throws NoDeviceError.
int select_device(int turn);

/// While any thread captures a graph in CUDA's default mode, the others may not allocate or wait.
/// This lifts that ban for the calling thread, until the end of the scope.
class IgnoreOtherCaptures {
 public:
  IgnoreOtherCaptures() noexcept;
  IgnoreOtherCaptures(const IgnoreOtherCaptures&) = delete;
  IgnoreOtherCaptures& operator=(const IgnoreOtherCaptures&) = delete;
  ~IgnoreOtherCaptures();

 private:
  int restore_ = 0;
};

/// Makes a device current until the end of the scope, and then leaves the thread as it found it,
/// even with no device at all. A failure surfaces in the next CUDA call.
class DeviceScope {
 public:
  explicit DeviceScope(int device) noexcept;
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int restore_ = 0;
};

/// The device that was current when an object was made, in code that is written for both sides.
template <class Where>
class HomeDevice {
 public:
  [[nodiscard]] std::optional<DeviceScope> enter() const {
    if (!on_gpu) return std::nullopt;
    return std::optional<DeviceScope>(std::in_place, device_);
  }

 private:
  static constexpr bool on_gpu = std::is_same_v<Where, Gpu>;
  int device_ = on_gpu ? current_device() : 0;
};

}  // namespace tamis::detail
