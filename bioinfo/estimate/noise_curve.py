"""Bits without the bias of few samples.

The chapter "Bits from noise" gives the idea. The appendix "The estimate's algebra and accuracy"
derives the form used here, which allows for small sizes and for unequal numbers of samples.
"""

import warnings

import numpy as np
from scipy import optimize, special

from bioinfo.core._labels import as_groups
from bioinfo.core._messages import ConvergenceWarning
from bioinfo.core._types import Floats, Ints
from bioinfo.core.scatter import split_by_person, whitener_of
from bioinfo.entropy.gaussian import HALF_LOG2_E

DOUBLE_PRECISION = 1e-16  # Relative to the largest of some numbers, anything smaller is rounding.
TINY = 1e-30  # Stands for zero where a logarithm follows.
ALMOST_ZERO_T = 1e-6  # Times the scale on which t matters: the curve has ended by then.
SLOPE_STEP = 1.01  # The factor on s over which the curve's last slope is taken.
SAFETY = 1.1  # On the standard error, whose formula holds only for large sizes.
SAME_BITS = 1e-6  # Bounds this close leave nothing to extrapolate.

NOISE_FACTORS = np.geomspace(1.05, 40, 12)  # Where the curve is read, as multiples of its end.
TIE_BREAK = 1e-4  # A slight cost on every parameter leaves one answer where many would fit alike.
FLAT_GRADIENT = 1e-12  # That cost is so slight that the usual tolerance would stop short of it.
MOST_STEPS = 5000  # A few dozen are usual.


def roots_and_loadings(white: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues of the scatter of centred, whitened means, largest first; and the loadings.

    The means' hat matrix has the same eigenvectors for every t. The loadings are their squares.
    """
    people, features = white.shape
    is_wide = people <= features  # Then the smaller matrix is people by people.
    roots, vectors = np.linalg.eigh(white @ white.T if is_wide else white.T @ white)
    roots, vectors = roots[::-1][: people - 1], vectors[:, ::-1][:, : people - 1]
    roots = np.maximum(roots, max(DOUBLE_PRECISION * roots[0], TINY))
    if not is_wide:
        vectors = white @ (vectors / np.sqrt(roots))
    return roots, np.square(vectors, out=vectors)


class NoiseCurve:
    """f(s): the bits that would be left if the variance within people were s times larger.

    Parameters
    ----------
    means : array of shape (people, features)
        The people's means.
    whitener : array of shape (features, features)
        It takes them to axes on which S_W is the identity.
    counts : array of shape (people,)
        The number of samples behind each mean.
    dof : int, optional
        The degrees of freedom of S_W, if it has others than these people's.

    Attributes
    ----------
    roots : array
        The eigenvalues of S_M over S_W. With them, no t needs a new factorisation.
    end, end_bits : float
        The least s that the data reaches, and the estimate of f there.
    """

    def __init__(self, means: Floats, whitener: Floats, counts: Ints, dof: int = 0) -> None:
        people, self.features = means.shape
        self.counts, self.dof = counts, dof or counts.sum() - people
        self.kappa = 1 - 1 / people  # Centring uses up one of the means.
        # Equation (5) of the appendix: the mean of ln det S_W less ln det W.
        self.omega = np.sum(special.digamma((self.dof - np.arange(self.features)) / 2) + np.log(2))

        self.roots, self._loadings = roots_and_loadings((means - means.mean(axis=0)) @ whitener)
        # With more people than features, a part of each person lies outside all of them.
        self._outside = (self.kappa - self._loadings.sum(axis=1)) * (people > self.features + 1)

        self._lowest_t = ALMOST_ZERO_T * min(np.median(self.roots), 1 / self.dof)
        self.end, self.end_bits = self.point(self._lowest_t)
        self._ts = {self.end: self._lowest_t}  # The t for each s that has been asked for.

    @classmethod
    def of(cls, x: Floats, person: Ints) -> "NoiseCurve":
        """The curve of samples just as they are, with none of the precautions of `measure`."""
        people = as_groups(person, len(x))
        means, residuals = split_by_person(x, people.index)
        return cls(means, whitener_of(residuals.T @ residuals), people.counts)

    def point(self, t: float) -> tuple[float, float]:
        """The noise s, and the estimate of f(s), that ln det(S_M + t S_W) gives."""
        d, dof, roots = self.features, self.dof, self.roots
        [g], [[c]] = self._leverage_complements(t)
        residual_leverage = d - np.sum(roots / (roots + t))  # All leverages add up to d.

        # Equation (4) of the appendix
        a = g.sum()
        s = (np.sum(g / self.counts) + t * (dof - residual_leverage)) / a

        # Its equation (7)
        log_determinant_ratio = np.log(roots + t).sum() + (d - len(roots)) * np.log(t)
        log_residual_share = np.log1p(-residual_leverage / dof)
        log_shares = self.kappa * np.log(g / self.kappa).sum() + dof * log_residual_share
        bracket = log_determinant_ratio + self.omega + log_shares + d - d * np.log(a * s)
        bracket += c + np.log1p(c) / 2 - log_residual_share / 2  # Its equation (6)
        return float(s), float(HALF_LOG2_E * bracket)

    def at(self, s: float) -> float:
        """f(s), for s no smaller than `end`."""
        return self.point(self._t_for(s))[1]

    def effective_axes(self) -> float:
        """m, the effective number of axes above the noise, from the slope at the curve's end."""
        fall = self.end_bits - self.at(SLOPE_STEP * self.end)
        return float(np.clip(fall / (HALF_LOG2_E * np.log(SLOPE_STEP)), 0, self.features))

    def bounds(self, s: float = 1.0) -> tuple[float, float]:
        """Equation (10) of the appendix: the least and the most that f(s) can be, for any ratios."""
        if s >= self.end:
            bits = self.at(s)
            return bits, bits
        m, d, factor = self.effective_axes(), self.features, self.end / s
        least_gain = HALF_LOG2_E * m * np.log(factor)
        most_gain = HALF_LOG2_E * d * np.log1p((factor - 1) * m / d)
        return float(self.end_bits + least_gain), float(self.end_bits + most_gain)

    def best(self, s: float = 1.0) -> float:
        """f(s), continued past the curve's end by a fitted spectrum if need be."""
        least, most = self.bounds(s)
        if most - least < SAME_BITS:
            return least
        falls = self.end_bits - np.array([*map(self.at, self.end * NOISE_FACTORS)])
        gain = extrapolated_gain(falls, self.effective_axes(), self.features, s / self.end)
        return float(np.clip(self.end_bits + gain, least, most))

    def interval(self) -> Floats:
        """A 95% interval for f(1): each of the `bounds`, moved outwards by its own error."""
        people, start = len(self.counts), max(self.end, 1)
        _, c = self._leverage_complements(self._t_for(start), self._t_for(SLOPE_STEP * start))
        # Equation (11) of the appendix, for the two points that give the curve's level and slope.
        covariance = 2 * np.log1p(c * (1 + (people - 1) / (self.dof - self.features)))
        covariance += 4 * c[0, 0] ** 2 / people
        # The bounds follow the slope by the derivatives of (10), which vanish if the end is below 1.
        share = self.effective_axes() / self.features
        levers = np.array([np.log(start), (start - 1) / (1 + (start - 1) * share)])
        weights = [1, 0] + np.outer(levers, [1, -1]) / np.log(SLOPE_STEP)
        errors = HALF_LOG2_E * np.sqrt(np.abs(np.diag(weights @ covariance @ weights.T)))
        return self.bounds() + SAFETY * special.stdtrit(people - 1, 0.975) * errors * [-1, 1]

    def _leverage_complements(self, *ts: float) -> tuple[Floats, Floats]:
        """For each t, g: kappa less each mean's leverage. For each pair, the relative covariance c.

        With H the means' hat matrix, c is that of the eigenvalues of I - H. It is found off the
        diagonal, since unequal counts spread the diagonal too.
        """
        # These are the diagonals of I - H and of its products. With few people they vanish with t,
        # so they must not be found by subtraction.
        eigenvalues = np.array([t / (self.roots + t) for t in ts])
        g = eigenvalues @ self._loadings.T + self._outside
        g = np.maximum(g, DOUBLE_PRECISION * g.max())
        products = eigenvalues[:, None] * eigenvalues @ self._loadings.T + self._outside
        middle, a = np.sqrt(g[:, None] * g), g.sum(axis=1)
        off_diagonal = np.maximum(products / middle - middle / self.kappa, 0)
        return g, off_diagonal.sum(axis=2) / np.sqrt(a[:, None] * a)

    def _t_for(self, s: float) -> float:
        if s not in self._ts:
            # s is at least t (dof - features) / people, so ten times that t is safely too large.
            highest = 10 * s * len(self.counts) / (self.dof - self.features) + 2 * self._lowest_t
            bracket = np.log([self._lowest_t / 2, highest])
            self._ts[s] = np.exp(optimize.brentq(_log_excess_noise, *bracket, (self, s), xtol=1e-8))
        return self._ts[s]


def _log_excess_noise(log_t: float, curve: NoiseCurve, s: float) -> float:
    # Not a closure, which brentq would catch in a cycle that keeps the curve's arrays alive.
    return np.log(curve.point(np.exp(log_t))[0] / s)


# The parameters of `_falls`. The limits are wide, and only keep the ratios finite.
START, LOWEST, HIGHEST = (1, 0.5, 1, 0.1, 0.1), (-30, 0, 0, 0, 0), (60, 10, 200, 1, 1)


def extrapolated_gain(falls: Floats, effective_axes: float, features: int, factor: float) -> float:
    """The bits gained when the noise at the curve's end is multiplied by `factor`, below one.

    `falls` are the bits lost when it is multiplied by each of `NOISE_FACTORS`.
    """
    largest_falls = HALF_LOG2_E * effective_axes * np.log(NOISE_FACTORS)

    def misfit(parameters: Floats) -> Floats:
        predicted = _falls(parameters, NOISE_FACTORS, effective_axes, features)
        return np.append((predicted - falls) / largest_falls, TIE_BREAK * parameters)

    fit = optimize.least_squares(
        misfit, START, "2-point", (LOWEST, HIGHEST), gtol=FLAT_GRADIENT, max_nfev=MOST_STEPS
    )
    if not fit.success:
        warnings.warn(
            "The spectrum that extrapolates the bits did not converge, so the best guess is rough. "
            "Quote the interval, which does not depend on it.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return -float(_falls(fit.x, np.array([factor]), effective_axes, features)[0])


def _falls(spectrum: Floats, factors: Floats, effective_axes: float, features: int) -> Floats:
    """The bits that a spectrum loses when the noise is multiplied by each of `factors`.

    Its ratios, over the noise at the curve's end, fall smoothly with their rank. But a share of the
    effective axes are spikes, with practically infinite ratios, and a share of the rest are empty.
    """
    log_level, power, decay, spike_share, empty_share = spectrum
    rank = np.arange(1, features + 1)
    ratios = np.exp(log_level - power * np.log(rank) - decay * rank / features)
    smooth_falls = np.sum(np.log1p(ratios) - np.log1p(ratios / factors[:, None]), axis=1)
    spikes = spike_share * effective_axes
    smooth_share = (1 - empty_share) * (1 - spikes / features)
    return HALF_LOG2_E * (smooth_share * smooth_falls + spikes * np.log(factors))
