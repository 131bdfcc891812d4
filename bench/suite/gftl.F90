! Counts keys in an ordered map, and inserts into and searches a vector.
! Packages: gftl-dev
! Flags: -I/usr/include/gftl
module counts
#include "types/key_integer.inc"
#include "types/value_integer.inc"
#define _alt
#include "templates/map.inc"
end module

module numbers
#include "types/integer.inc"
#include "templates/vector.inc"
end module

program containers
  use counts, only: Map
  use numbers, only: Vector
  implicit none
  type(Map) :: seen
  type(Vector) :: list
  integer, pointer :: count
  integer(8) :: state = 1, checksum = 0
  integer :: i, key

  do i = 1, 300000
    state = mod(state * 48271, 2147483647_8)
    key = int(mod(state, 5000_8))
    count => seen%at(key)
    if (associated(count)) then
      count = count + 1
      checksum = checksum + count
    else
      call seen%insert(key, 1)
      call list%push_back(key)
    end if
    if (mod(i, 20) == 0) then
      call list%insert(1 + mod(state, list%size()), key)
      checksum = checksum + list%get_index(key)
    end if
  end do
  print *, checksum
end program
