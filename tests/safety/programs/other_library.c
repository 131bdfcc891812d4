// Stands for another C library, whose result is one unit in the last place off.
double exp(double x) {
  volatile long double wide = x;
  return __builtin_nextafter(__builtin_expl(wide), 0);
}
