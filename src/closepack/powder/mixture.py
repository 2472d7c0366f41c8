"""Looking for a second phase in the peaks that the first leaves over."""

from collections.abc import Sequence
from dataclasses import replace

from closepack.powder.fit import fit_cell
from closepack.powder.observed import Observed
from closepack.powder.phase import Phase, score_of
from closepack.powder.verdict import left_over

_LEAST_FIRST_SCORE, _LEAST_JOINT_SCORE = 0.3, 0.95
_MISFIT_LEFT, _PEAKS_LEFT = 0.5, 0.2  # the shares of the first phase's, which the second may leave
_FEWEST_PEAKS = 3  # nearly any crystal can be strained onto one or two
_FINALISTS = 3


def two_phases(observed: Observed, ranked: Sequence[Phase]) -> tuple[Phase, Phase] | None:
    """Return the two that explain the pattern together, if any do, the one with more intensity first."""
    first = ranked[0]
    left = observed.peaks.height[left_over(observed, first.fit.profile, first.fit.background)]
    if len(left) < _FEWEST_PEAKS or first.fit.score < _LEAST_FIRST_SCORE or len(ranked) < 2:
        return None
    pair = _with_partner(observed, first, ranked)
    if score_of(pair[0]) < _LEAST_JOINT_SCORE:
        # In an even mixture a wrong crystal can come first, and yet have a right one as its partner.
        pair = _with_partner(observed, pair[1], ranked)
    a, b = pair[0].fit, pair[1].fit
    still_left = observed.peaks.height[left_over(observed, a.profile + b.profile, a.background)].sum()
    enough = max(_LEAST_JOINT_SCORE, 1 - _MISFIT_LEFT * (1 - first.fit.score))
    if a.score < enough or still_left > _PEAKS_LEFT * left.sum():
        return None
    return pair if a.profile.sum() >= b.profile.sum() else (pair[1], pair[0])


def _with_partner(observed: Observed, first: Phase, phases: Sequence[Phase]) -> tuple[Phase, Phase]:
    rest = first.fit.profile
    others = [
        replace(phase, fit=fit_cell(observed, phase.reflections, rest=rest))
        for phase in phases
        if phase.candidate is not first.candidate
    ]
    finalists = sorted(others, key=score_of, reverse=True)[:_FINALISTS]
    return max(
        (_together(observed, first, second) for second in finalists), key=lambda pair: score_of(pair[0])
    )


def _together(observed: Observed, first: Phase, second: Phase) -> tuple[Phase, Phase]:
    """Refine each on top of the other, in turn. Both get the score and the background of their sum."""
    for step in (Phase.refitted, Phase.polished, Phase.refitted, Phase.refitted):
        first = step(first.refitted(observed, second.fit.profile), observed, second.fit.profile)
        second = step(second.refitted(observed, first.fit.profile), observed, first.fit.profile)
    return replace(
        first, fit=replace(first.fit, score=second.fit.score, background=second.fit.background)
    ), second
