! The gauge field, a unitary 3 x 3 matrix on each link of a periodic lattice, and the staggered Dirac operator in it.
module field
    use, intrinsic :: iso_fortran_env, only: dp => real64, int64
    implicit none
    private
    public :: dp, sites, links, mass, field_start, field_draw, fill_with_noise, dirac, norm

    integer, parameter :: side = 4, sites = side**4
    complex(dp) :: links(3, 3, 4, sites)
    real(dp) :: mass, phase(4, sites)
    integer :: ahead(4, sites), behind(4, sites)
    integer(int64) :: state

contains

    subroutine field_start(seed)
        integer, intent(in) :: seed
        integer :: site, axis, place(4), strides(4)
        state = seed
        strides = side**[0, 1, 2, 3]
        do site = 1, sites
            place = mod((site - 1) / strides, side)
            ahead(:, site) = site + (modulo(place + 1, side) - place) * strides
            behind(:, site) = site + (modulo(place - 1, side) - place) * strides
            phase(:, site) = [((-1)**sum(place(:axis - 1)), axis = 1, 4)]
        end do
    end subroutine

    real(dp) function noise()
        state = mod(state * 48271, 2147483647_int64)
        noise = real(state, dp) / 2147483647 - 0.5_dp
    end function

    subroutine fill_with_noise(values, count)
        integer, intent(in) :: count
        complex(dp), intent(out) :: values(count)
        integer :: i
        do i = 1, count
            values(i)%re = noise()
            values(i)%im = noise()
        end do
    end subroutine

    ! Each link is the identity plus noise, made unitary again by Gram and Schmidt.
    subroutine field_draw(roughness)
        real(dp), intent(in) :: roughness
        complex(dp) :: link(3, 3)
        integer :: site, axis, i, j
        do site = 1, sites
            do axis = 1, 4
                call fill_with_noise(link, size(link))
                link = link * roughness
                do i = 1, 3
                    link(i, i) = link(i, i) + 1
                    do j = 1, i - 1
                        link(:, i) = link(:, i) - dot_product(link(:, j), link(:, i)) * link(:, j)
                    end do
                    link(:, i) = link(:, i) / norm(link(:, i:i))
                end do
                links(:, :, axis, site) = link
            end do
        end do
    end subroutine

    pure function forwards(link, quark) result(moved)
        complex(dp), intent(in) :: link(3, 3), quark(3)
        complex(dp) :: moved(3)
        moved = link(:, 1) * quark(1) + link(:, 2) * quark(2) + link(:, 3) * quark(3)
    end function

    pure function backwards(link, quark) result(moved)
        complex(dp), intent(in) :: link(3, 3), quark(3)
        complex(dp) :: moved(3)
        moved = conjg(link(1, :)) * quark(1) + conjg(link(2, :)) * quark(2) + conjg(link(3, :)) * quark(3)
    end function

    ! The operator with a direction of 1, and its adjoint with -1.
    subroutine dirac(quarks, direction, image)
        complex(dp), intent(in) :: quarks(3, sites)
        integer, intent(in) :: direction
        complex(dp), intent(out) :: image(3, sites)
        integer :: site, axis
        do site = 1, sites
            image(:, site) = mass * quarks(:, site)
            do axis = 1, 4
                image(:, site) = image(:, site) + direction * phase(axis, site) / 2 * &
                    (forwards(links(:, :, axis, site), quarks(:, ahead(axis, site))) - &
                     backwards(links(:, :, axis, behind(axis, site)), quarks(:, behind(axis, site))))
            end do
        end do
    end subroutine

    pure real(dp) function norm(quarks)
        complex(dp), intent(in) :: quarks(:, :)
        norm = sqrt(sum(real(quarks)**2 + aimag(quarks)**2))
    end function
end module
