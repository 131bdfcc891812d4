# autoreconf -i && ./configure --disable-fast-install CC='truecost-cc clang-22' CXX='truecost-cc clang++-22'
# truecost tune --build make --run ./app
AC_INIT([example], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
LT_INIT([disable-static])
AC_SUBST([ROUNDS], [20000])
AC_CONFIG_FILES([Makefile main.c])
AC_OUTPUT
