// Finds the function that a user means.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "daemon/store/store_reader.h"

namespace truecost {

/// `typed` is a symbol, a name with or without its scopes and parameters, or a part of one; "FILE:"
/// may go before it. Throws Error, with the choices, where several fit equally well.
std::optional<FunctionMention> choose_function(const std::string& typed,
                                               const std::set<FunctionMention>& known);

}  // namespace truecost
