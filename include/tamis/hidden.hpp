// How a public class holds the state that only the library's sources define.
#pragma once

#include <memory>

#include "tamis/require_cpp20.hpp"

namespace tamis::detail {

/// It learns how to delete the state where it is made, so its holder needs no moves or destructor.
template <class State>
struct Hidden : std::unique_ptr<State, void (*)(State*)> {
  explicit Hidden(State* state = nullptr)
      : Hidden::unique_ptr(state, [](State* owned) { delete owned; }) {}
};

}  // namespace tamis::detail
