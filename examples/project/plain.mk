# truecost tune --run ./app \
#   --build "make -f plain.mk CC='truecost-cc clang-22' CXX='truecost-cc clang++-22' FC='truecost-cc flang-22'"
CFLAGS = -O3 -MMD
CXXFLAGS = -O3 -MMD
FFLAGS = -O3

app: main.o blend.o checksum.o fill.o
	$(CXX) $^ -o $@

main.c: main.c.in
	sed s/@ROUNDS@/20000/ $< > $@

%.o: %.f90
	$(FC) $(FFLAGS) -c $<

-include *.d
