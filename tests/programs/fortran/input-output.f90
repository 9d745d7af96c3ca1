! Formatted, list-directed, internal, unformatted and direct-access I/O, namelists, an internal procedure
! as an argument (a trampoline), and STOP with a code.
! @stdin 3 2.5 'two words'
! @status 4
program input_output
  implicit none
  integer :: count, unit, status, i
  real(8) :: scale, grid(3, 3)
  complex :: z
  character(20) :: words
  character(60) :: line
  namelist /settings/ count, scale

  read *, count, scale, words
  print *, count, scale, trim(words)
  grid = reshape([(i * scale, i = 1, 9)], [3, 3])
  print '(3f10.3)', matmul(grid, transpose(grid))
  z = sqrt(cmplx(-count, scale))
  write (line, '(2es14.5, l3, z6, b10)') z, count > 2, 48879, count
  print '(a)', trim(line)
  line = '&settings count = 7, scale = 1d-3 /'
  read (line, nml=settings)
  write (*, nml=settings)

  open (newunit=unit, file='grid.bin', form='unformatted')
  write (unit) grid
  rewind (unit)
  grid = 0
  read (unit) grid
  read (unit, iostat=status) grid(1, 1)
  print *, sum(grid), is_iostat_end(status)
  close (unit, status='delete')

  open (newunit=unit, file='records.txt', access='direct', form='formatted', recl=8)
  do i = 1, 5
    write (unit, '(i8)', rec=i) i**3
  end do
  read (unit, '(i8)', rec=4) count
  close (unit)
  open (newunit=unit, file='absent', status='old', iostat=status)
  print *, count, status /= 0
  call tabulate(scaled)
  stop 4

contains

  real(8) function scaled(x)
    integer, intent(in) :: x
    scaled = x * scale + count
  end function

  subroutine tabulate(f)
    procedure(scaled) :: f
    integer :: x
    do x = 1, 3
      print '(g0)', f(x)
    end do
  end subroutine
end program
