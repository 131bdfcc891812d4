#include "support/side_by_side.h"

#include <llvm/Support/ThreadPool.h>

namespace truecost {

void run_side_by_side(std::size_t count, std::size_t width,
                      const std::function<void(std::size_t)>& work) {
  llvm::StdThreadPool pool(llvm::hardware_concurrency(width));
  std::vector<std::shared_future<void>> results(count);
  for (std::size_t index = 0; index < count; ++index) results[index] = pool.async(work, index);
  // Or get() would run a waiting task here, on one thread more than was asked for.
  pool.wait();
  for (const std::shared_future<void>& result : results) result.get();
}

}  // namespace truecost
