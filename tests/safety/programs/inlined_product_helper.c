// With no other user, a link would give it the constants of its only call.
__attribute__((used)) double with_fee(double price, double weight, double rate) {
  const double total = price + weight * rate;
  return total > 500 ? 500 : total;
}
