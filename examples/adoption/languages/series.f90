module series
  use iso_c_binding
  implicit none
contains
  real(c_double) function term(k)
    integer(c_int), intent(in) :: k
    term = 1 / real(k, c_double)**2
  end function

  real(c_double) function partial_sum(n) bind(c)
    integer(c_int), value :: n
    integer(c_int) :: k
    partial_sum = 0
    do k = 1, n
      partial_sum = partial_sum + term(k)
    end do
  end function
end module
