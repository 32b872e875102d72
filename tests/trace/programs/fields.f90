! Allocatable, module and common arrays.
module store
  implicit none
  real(8) :: weights(50, 20)
  real(8), allocatable :: Grid(:, :)
end module store

program fields
  use store
  implicit none
  real(4), allocatable :: u(:), v(:)
  integer :: n, marks(300)
  common /shared/ marks
  n = 100 + command_argument_count()
  allocate (Grid(n, n))
  allocate (u(3*n), &
            v(5*n))
  call random_number(weights(1, 1))
  Grid = 1
  u = 2
  v = 3
  weights = weights(1, 1)
  marks = n
  call show(Grid, u, v, marks)
contains
  subroutine show(a, b, c, d)
    real(8), volatile :: a(:, :)
    real(4), volatile :: b(:), c(:)
    integer, volatile :: d(:)
    print '(f0.0)', sum(a) + sum(b) + sum(c) + sum(d) + floor(sum(weights)/1000)
  end subroutine show
end program fields
