#pragma once

namespace truecost {

/// `truecostd --node`: measures what standard input asks for, until that ends.
void serve_as_node();

}  // namespace truecost
