! A constant integer power is folded with pow(), and otherwise computed by repeated products.
subroutine kernel(balance, deposit) bind(c)
  real(8) :: balance(240), deposit
  integer :: month
  do month = 1, 240
    balance(month) = deposit * 1.003d0**month
  end do
end subroutine

program savings
  interface
    subroutine kernel(balance, deposit) bind(c)
      real(8) :: balance(240), deposit
    end subroutine
  end interface
  real(8) :: balance(240)
  call kernel(balance, 100d0 + command_argument_count())
  print '(z16)', balance
end program
