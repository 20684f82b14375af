"""One quadratic programme, kept solved while it changes.

    minimise    ½ θᵀKθ − yᵀθ + ε Σ|θᵢ|
    subject to  Σθᵢ = 0,  loᵢ ≤ θᵢ ≤ hiᵢ

The model is g(x) = Σ θⱼ k(xⱼ, x) + w₀, and a row's margin is hᵢ = g(xᵢ) − yᵢ. Regression has bounds ±Cᵢ.
Classification has y = ±1, ε = 0, and bounds [0, Cᵢ] or [−Cᵢ, 0].

    paper       code
    θ, h, ε     theta, h, epsilon
    w₀          bias (less the targets' centre)
    Q           the kernel matrix K; f is Kθ, and kappa its largest diagonal entry
    β, γ        dtheta and dbias, dh: rates per unit of the path's parameter t
    S           members (of the factor)

Read `conditions` (what solved means), then `path` (the first paper), then `rounds` (the second).
"""

from idsvmr.solver.tolerances import PrecisionError

__all__ = ["PrecisionError"]
