// A stage holds the matrix, x and y on one side, and one kernel at a time. It hides their types, so
// that the method is written, and compiled, once.
#pragma once

#include <cstddef>
#include <memory>

#include "bench/harness/reference.hpp"
#include "bench/harness/timing/timer.hpp"
#include "src/peers/kernels.hpp"
#include "tamis/bench.hpp"

namespace tamis::bench {

class Stage {
 public:
  virtual ~Stage() = default;

  /// Makes the kernel at this place in the list, and waits until it is ready.
  virtual void make(std::size_t kernel) = 0;
  virtual void drop() = 0;
  virtual std::size_t bytes() const = 0;
  virtual std::size_t idle_bytes() const = 0;

  virtual void poison() = 0;
  virtual void multiply() = 0;
  virtual Check check() = 0;

  virtual Timer& timer() = 0;
};

using MakeStage = std::function<std::unique_ptr<Stage>(bool on_gpu)>;

/// Computes the reference. The stages refer to all three arguments and to what is returned, and one
/// on the GPU notes its transfer times in `result`.
template <Scalar T, Index I>
MakeStage stages_for(CsrView<T, I> matrix, const KernelList<T, I>& kernels, Result& result);

}  // namespace tamis::bench
