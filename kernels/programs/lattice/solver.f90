! Conjugate gradients on the normal equations of the Dirac operator.
module solver
    use field, only: dp, sites, dirac, norm
    implicit none
    private
    public :: solve

    real(dp), parameter :: tolerance = 1e-6_dp

contains

    subroutine solve(source, solution)
        complex(dp), intent(in) :: source(3, sites)
        complex(dp), intent(out) :: solution(3, sites)
        complex(dp), dimension(3, sites) :: residual, gradient, direction, image
        real(dp) :: slope, earlier, step

        solution = 0
        residual = source
        direction = 0
        earlier = 1
        do while (norm(residual) > tolerance * norm(source))
            call dirac(residual, -1, gradient)
            slope = norm(gradient)**2
            direction = gradient + slope / earlier * direction
            call dirac(direction, 1, image)
            step = slope / norm(image)**2
            solution = solution + step * direction
            residual = residual - step * image
            earlier = slope
        end do
    end subroutine
end module
