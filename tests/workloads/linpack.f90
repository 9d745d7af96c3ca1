! Solves a dense linear system by Gaussian elimination with partial pivoting, column by column as
! LINPACK does. It prints what harness.h describes.
program linpack
  use iso_fortran_env, only: error_unit, int32, int64, real64
  implicit none
  integer, parameter :: order = 400, solves = 12
  real(real64), allocatable :: matrix(:, :), factors(:, :)
  real(real64) :: solution(order)
  integer :: pivots(order), rounds, round, solve, i
  integer(int64) :: started, ended, rate, seed, checksum, first
  character(16) :: argument

  call get_command_argument(1, argument)
  read (argument, *) rounds
  allocate (matrix(order, order))
  seed = 1
  do i = 0, order * order - 1
    seed = mod(seed * 48271, 2147483647_int64)
    matrix(mod(i, order) + 1, i / order + 1) = real(int(seed, int32), real64) / 1073741824 - 1
  end do

  first = 0
  do round = 1, rounds
    call system_clock(started, rate)
    do solve = 1, solves
      factors = matrix
      solution = 0
      do i = 1, order
        call add_multiple(order, 1.0_real64, matrix(:, i), solution)
      end do
      call factorise(factors)
      call substitute(factors, solution)
    end do
    if (maxval(abs(solution - 1)) > 1e-9_real64) error stop 'the solution is wrong'
    checksum = 0
    do i = 1, order
      checksum = iand(checksum * 31 + iand(transfer(solution(i), seed), 65535_int64), 268435455_int64)
    end do
    call system_clock(ended)
    write (error_unit, '(a, i0, 1x, i0)') 'round ', round, (ended - started) * 1000000 / rate
    if (round == 1) first = checksum
    if (checksum /= first) error stop 'the rounds differ'
  end do
  print '(a, z8.8)', 'checksum ', first

contains

  subroutine add_multiple(n, factor, x, y)
    integer, intent(in) :: n
    real(real64), intent(in) :: factor, x(n)
    real(real64), intent(inout) :: y(n)
    y = y + factor * x
  end subroutine

  subroutine swap(a, b)
    real(real64), intent(inout) :: a, b
    real(real64) :: kept
    kept = a
    a = b
    b = kept
  end subroutine

  subroutine factorise(a)
    real(real64), intent(inout) :: a(order, order)
    integer :: j, k
    do k = 1, order - 1
      pivots(k) = k - 1 + maxloc(abs(a(k:, k)), 1)
      if (pivots(k) /= k) call swap(a(k, k), a(pivots(k), k))
      a(k + 1:, k) = -a(k + 1:, k) / a(k, k)
      do j = k + 1, order
        if (pivots(k) /= k) call swap(a(k, j), a(pivots(k), j))
        call add_multiple(order - k, a(k, j), a(k + 1, k), a(k + 1, j))
      end do
    end do
  end subroutine

  subroutine substitute(a, b)
    real(real64), intent(in) :: a(order, order)
    real(real64), intent(inout) :: b(order)
    integer :: k
    do k = 1, order - 1
      if (pivots(k) /= k) call swap(b(k), b(pivots(k)))
      call add_multiple(order - k, b(k), a(k + 1, k), b(k + 1))
    end do
    do k = order, 1, -1
      b(k) = b(k) / a(k, k)
      call add_multiple(k - 1, -b(k), a(1, k), b)
    end do
  end subroutine
end program
