// A solve's options by name, as a command line or another language gives them.
#pragma once

#include <string_view>
#include <vector>

#include "tamis/solve.hpp"

namespace tamis::dynamic {

struct Settings {
  SolveChoices choices;
  SolveOptions options;

  /// Throws ArgumentError for an unknown name, or a value that it can't have.
  void set(std::string_view name, std::string_view value);
  /// Throws ArgumentError if the settings don't go together.
  void check() const;
};

/// For a caller that also makes its own plans and preconditioners.
struct AllSettings {
  Settings solve{};
  int threads = 0;
  PlanOptions plan{};
  IluOptions ilu{};
  IlutOptions ilut{};

  /// Throws as `Settings::set` does, whose names it takes too.
  void set(std::string_view name, std::string_view value);
};

struct SettingInfo {
  const char* name;
  const char* kind;  ///< what to call its value
  const char* help;
};

std::vector<SettingInfo> setting_infos();

}  // namespace tamis::dynamic
