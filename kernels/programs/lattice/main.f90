! A quark's propagator on a small four-dimensional lattice, as in lattice QCD. Its arguments are those of ../input.h.
! Odd inputs are a heavy quark from a point in a rough field, and even ones a light quark from noise in a smooth one.
program lattice
    use field
    use solver
    implicit none
    complex(dp) :: source(3, sites), solution(3, sites)
    integer :: scale, input, round
    logical :: is_odd, is_shown

    scale = count_argument(1)
    input = count_argument(2)
    is_odd = mod(input, 2) == 1
    is_shown = command_argument_count() == 3
    call field_start(input)
    mass = merge(1.0_dp, 0.6_dp, is_odd)
    do round = 1, scale
        call field_draw(merge(2.0_dp, 0.3_dp, is_odd))
        source = 0
        source(1, 1) = 1
        if (.not. is_odd) call fill_with_noise(source, size(source))
        call solve(source, solution)
        if (is_shown) print '(*(es25.16e3))', mass, links, source, solution
        print '(a, es11.4)', 'norm', norm(solution)
    end do

contains

    integer function count_argument(position) result(value)
        integer, intent(in) :: position
        character(32) :: text
        integer :: status
        call get_command_argument(position, text)
        read (text, *, iostat=status) value
        if (status /= 0) value = 0
        if (value < 1) error stop 'give SCALE INPUT [show], with numbers from 1'
    end function
end program
