! The second layout works in flang too, and moves code by 80 bytes.
! REQUIRES: flang
! RUN: flang --target=x86_64-linux-gnu -O2 -fpass-plugin=%plugin -mllvm -truecost-shift -c %s -o %t.o
! RUN: llvm-nm -t d %t.o | FileCheck %s
! CHECK: {{^0+80}} T twice_
subroutine twice(x)
  x = 2 * x
end subroutine
