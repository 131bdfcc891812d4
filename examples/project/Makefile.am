lib_LTLIBRARIES = libblend.la
libblend_la_SOURCES = blend.c

bin_PROGRAMS = app
app_SOURCES = checksum.cpp fill_in_c.c
nodist_app_SOURCES = main.c
app_LDADD = libblend.la
