#pragma once

#include <chrono>

namespace truecost {

using Seconds = std::chrono::duration<double>;

}  // namespace truecost
