"""One quadratic programme, kept solved while it changes. Other parts import only the names below.

    minimise    ½ θᵀKθ − yᵀθ + ε Σ|θᵢ|
    subject to  Σθᵢ = total,  loᵢ ≤ θᵢ ≤ hiᵢ

The model is g(x) = Σ θⱼ k(xⱼ, x) + w₀, and a row's margin is hᵢ = g(xᵢ) − yᵢ. The solver knows no kinds of
machine: `Terms` and `Costs` state the programme, and `idsvmr.model.formulations` makes those.

Edit a `Machine`, then `solve` it. From a solved one, `sweep` gives the solutions at many values of C, and
`left_out_values` those without each row.

    paper       code
    θ, h, ε     theta, h, epsilon
    w₀          intercept, held as an `Offset`
    Q           the kernel matrix K; f is Kθ, and kappa its largest diagonal entry
    β, γ        dtheta and dbias, dh: rates per unit of the path's parameter t
    S           members (of the factor)

Read `conditions` (what solved means), then `path` (the first paper), then `rounds` (the second).
"""

from idsvmr.solver.conditions import ERROR, OTHER, SETS, SUPPORT, Costs, freedom, limits, snapped, states_of
from idsvmr.solver.machine import Machine, Solution, Terms
from idsvmr.solver.removal.unlearning import left_out_values
from idsvmr.solver.reporting import Observer, PathStep, Report, RoundEnd, RoundStart
from idsvmr.solver.rounds import solve
from idsvmr.solver.sweeping import Solutions, sweep
from idsvmr.solver.tolerances import PrecisionError, Slack
