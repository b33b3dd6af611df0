"""The negation, degree, contrast and modality rules that scale the scores of matched entries."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sentjax.lexicon.matching import Matches
from sentjax.text.grammar import Role
from sentjax.text.tokens import PAUSE
from sentjax.text.units import Units
from sentjax.utils.ranges import expand_ranges

NEGATION_FACTOR = -0.74  # VADER's measured factor: "not great" is milder than "awful"
SOFTENING_FACTOR = 0.7  # "not very good" is milder than "not good"
EMPHASIS_FACTOR = 1.6  # "couldn't be happier"
COUNTERFACTUAL_FACTOR, CONDITIONAL_FACTOR = -0.4, 0.3
CONTRAST_FACTOR = 0.4  # before "but"
POLARITY_THRESHOLD = 0.2  # the minimum |score| that ends a negation scope and accepts a degree modifier
MAX_SCOPE_CONTENT_UNITS, MAX_SCOPE_UNITS = 3, 8  # a scope's length without and with fillers

_NON_CONTENT_ROLES = Role.FILLER | Role.DEGREE | Role.ALTERNATIVE | Role.OPINION
_FILLER_ROLES = Role.FILLER | Role.SCOPE_END | Role.ALTERNATIVE | Role.CONTRAST | Role.CONCESSION
_SCOPE_END_ROLES = Role.SCOPE_END | Role.CONTRAST | Role.CONCESSION | Role.NEGATOR


class Annotations(NamedTuple):
    """The matched entries that contribute to the scores of a batch of texts, in order.

    Attributes:
      units: the texts.
      entries: [matches] the index of each entry in the lexicon.
      starts, ends: [matches] its span in `units`.
      factors: [matches] the multiplier that the rules apply to its value.
      first_units, last_units: [matches] its inclusive span together with its modifiers.
      negator_spans: [matches, 2] the start and end unit of its negator; -1 if it has none.
      is_negated, is_filler: bool [units].
    """

    units: Units
    entries: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    factors: np.ndarray
    first_units: np.ndarray
    last_units: np.ndarray
    negator_spans: np.ndarray
    is_negated: np.ndarray
    is_filler: np.ndarray

    def get_text_indices(self) -> np.ndarray:
        """Returns [matches] the index of the text that contains each entry."""
        match_counts = np.diff(self.starts.searchsorted(self.units.offsets))
        return np.arange(len(match_counts)).repeat(match_counts)


def apply_rules(units: Units, matches: Matches, scores: np.ndarray, negation: bool = True) -> Annotations:
    """Computes the factor of each entry in `matches`.

    Args:
      units: the texts.
      matches: the result of `Matcher.find_matches(units)`.
      scores: [entries] the polarities of the lexicon's entries.
      negation: if False, no rule is applied and every factor is 1.
    """
    engine = _RuleEngine(units, matches, np.append(scores, np.float32(0)).take(matches.entries))
    if negation:
        engine.apply_degrees()
        engine.apply_negation()
        engine.apply_modality()
        engine.apply_contrasts()
    return engine.build_annotations()


class _RuleEngine:
    """Each rule finds its trigger words among the matches, and scales the factors in their scope.

    `triggers` and `targets` are arrays of match indices.
    """

    def __init__(self, units: Units, matches: Matches, scores: np.ndarray) -> None:
        self.units, self.matches, self.scores = units, matches, scores
        self.starts, self.ends, self.roles = matches.starts, matches.ends, matches.roles
        self.is_polar = (abs(scores) >= POLARITY_THRESHOLD) & (
            self.roles & np.uint16(Role.FILLER | Role.OPINION) == 0
        )
        self.is_counted = matches.entries >= 0  # cleared for a word that acts as a modifier
        self.factors = np.ones(len(scores), np.float32)
        self.first_units, self.last_units = self.starts.copy(), self.ends - 1
        self.negator_indices = np.full(len(scores), -1, np.int32)
        self.is_negated = np.zeros(len(units.ids), bool)
        self.is_filler = self._mask_units(_FILLER_ROLES)
        (punctuated,) = units.marks.nonzero()
        self.clause_boundaries = _merge_sorted(units.offsets, punctuated + 1)
        self.sentence_boundaries = _merge_sorted(
            units.offsets, punctuated[units.marks[punctuated] != PAUSE] + 1
        )

    def apply_degrees(self) -> None:
        is_negator = self.roles & Role.NEGATOR != 0
        for role, direction in (Role.DEGREE, 1), (Role.DEGREE_AFTER, -1):
            triggers = targets = self._find_role(role)
            for _ in range(3):  # the maximum distance, as in "really very not good"
                triggers, targets = self._find_neighbors(triggers, targets, direction)
                is_target = self.is_polar[targets] & ~self._modifies_next(targets, direction)
                factors = self.matches.degrees[triggers[is_target]]
                self._apply_modifiers(targets[is_target], triggers[is_target], factors)
                is_continued = ~is_target & (
                    is_negator[targets] | (self.roles[targets] & (role | Role.FILLER) != 0)
                )
                triggers, targets = triggers[is_continued], targets[is_continued]

    def apply_negation(self) -> None:
        triggers = self._find_role(Role.NEGATOR)
        scope_ends = self._find_scope_ends(triggers)
        is_emphatic = self._are_emphatic(triggers)
        is_adjacent = (scope_ends[:-1] == self.starts[triggers[1:]]) & self._are_adjacent(
            triggers[:-1], triggers[1:]
        )
        is_cancelled = np.zeros(len(triggers), bool)  # as in "never fails to please" and 不是不好
        is_cancelled[1:] = is_adjacent & (
            self._get_last_ids(triggers[:-1]) != self._get_last_ids(triggers[1:])
        )
        self.is_counted[triggers[:-1][is_cancelled[1:]]] = False
        is_negating = ~(is_emphatic | is_cancelled)
        self.is_negated[expand_ranges(self.ends[triggers[is_negating]], scope_ends[is_negating])[0]] = True

        targets, scope_ids = self._find_in_scope(triggers, scope_ends)
        # An intensifier after the negator softens it: "not very good", but not 很不好 or "not good at all".
        is_softened = (
            is_negating[scope_ids]
            & (self.factors[targets] > 1)
            & (self.first_units[targets] >= self.ends[triggers[scope_ids]])
        )
        is_softened &= self.first_units[targets] < self.starts[targets]
        self.factors[targets[is_softened]] = SOFTENING_FACTOR
        self._apply_modifiers(
            targets,
            triggers[scope_ids],
            np.select([is_negating, is_emphatic], [NEGATION_FACTOR, EMPHASIS_FACTOR], 1)[scope_ids],
        )
        self.negator_indices[targets[is_negating[scope_ids]]] = triggers[scope_ids[is_negating[scope_ids]]]

        triggers = self._find_role(Role.NEGATOR_AFTER)
        triggers, targets = self._find_neighbors(triggers, triggers, -1)
        self._apply_modifiers(targets, triggers, NEGATION_FACTOR)
        self.negator_indices[targets] = triggers

    def apply_modality(self) -> None:
        for role, factor in (
            (Role.COUNTERFACTUAL, COUNTERFACTUAL_FACTOR),
            (Role.CONDITIONAL, CONDITIONAL_FACTOR),
        ):
            triggers = self._find_role(role)
            targets, scope_ids = self._find_in_scope(triggers, self._find_scope_ends(triggers))
            is_target = (
                (self.scores[targets] >= POLARITY_THRESHOLD) & (self.negator_indices[targets] < 0)
                if factor < 0
                else self.is_polar[targets]
            )
            self._apply_modifiers(targets[is_target], triggers[scope_ids[is_target]], factor)

    def apply_contrasts(self) -> None:
        weights = np.ones(len(self.factors), np.float32)
        triggers = self._find_role(Role.CONTRAST)
        sentence_indices = self.sentence_boundaries.searchsorted(self.starts[triggers], "right")
        is_last = np.diff(sentence_indices, append=-1) != 0
        triggers = triggers[is_last]
        # A sentence-initial contrast applies to the previous sentence, if that is in the same text.
        boundaries, trigger_starts = self.sentence_boundaries, self.starts[triggers]
        text_starts = self.units.offsets[self.units.offsets.searchsorted(trigger_starts, "right") - 1]
        scope_starts = np.maximum(
            boundaries[(boundaries.searchsorted(trigger_starts) - 1).clip(min=0)], text_starts
        )
        weights[expand_ranges(self.starts.searchsorted(scope_starts), triggers)[0]] = CONTRAST_FACTOR
        triggers = self._find_role(Role.CONCESSION)
        scope_ends = np.minimum(
            self._find_clause_ends(triggers), self._find_next_start(Role.CONTRAST | Role.CONCESSION, triggers)
        )
        weights[self._find_in_scope(triggers, scope_ends)[0]] = CONTRAST_FACTOR
        self.factors *= weights

    def build_annotations(self) -> Annotations:
        (counted,) = self.is_counted.nonzero()
        columns = (
            self.matches.entries,
            self.starts,
            self.ends,
            self.factors,
            self.first_units,
            self.last_units,
        )
        negators, spans = self.negator_indices.take(counted), np.full((len(counted), 2), -1, np.int32)
        (negated,) = (negators >= 0).nonzero()
        spans[negated] = np.c_[self.starts[negators[negated]], self.ends[negators[negated]]]
        return Annotations._make(
            [self.units, *(x.take(counted) for x in columns), spans, self.is_negated, self.is_filler]
        )

    def _find_role(self, role: Role) -> np.ndarray:
        return (self.roles & np.uint16(role) != 0).nonzero()[0]

    def _mask_units(self, role: Role) -> np.ndarray:
        has_role = self.matches.unit_roles & np.uint16(role) != 0
        has_role[self.starts.take(self._find_role(role))] = True
        return has_role

    def _get_last_ids(self, triggers: np.ndarray) -> np.ndarray:
        return self.units.ids[self.ends[triggers] - 1]

    def _apply_modifiers(
        self, targets: np.ndarray, triggers: np.ndarray, factors: np.ndarray | float
    ) -> None:
        self.factors[targets] *= factors
        self.first_units[targets] = np.minimum(self.first_units[targets], self.starts[triggers])
        self.last_units[targets] = np.maximum(self.last_units[targets], self.ends[triggers] - 1)
        self.is_counted[triggers[self.is_polar[targets]]] = False

    def _find_clause_ends(self, triggers: np.ndarray) -> np.ndarray:
        return self.clause_boundaries[self.clause_boundaries.searchsorted(self.starts[triggers], "right")]

    def _are_adjacent(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return (self.ends[left] == self.starts[right]) & (self._find_clause_ends(left) > self.starts[right])

    def _find_neighbors(
        self, triggers: np.ndarray, targets: np.ndarray, direction: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns the `triggers` whose `targets` have an adjacent match in `direction`, and those matches."""
        neighbors = (targets + direction).clip(0, len(self.starts) - 1)
        is_adjacent = self._are_adjacent(*(targets, neighbors)[::direction])
        return triggers[is_adjacent], neighbors[is_adjacent]

    def _modifies_next(self, targets: np.ndarray, direction: int) -> np.ndarray:
        """Whether a polar word is a degree modifier of the next, as "pretty" is in "very pretty good"."""
        neighbors = (targets + 1).clip(max=len(self.starts) - 1)
        return (
            (direction > 0)
            & (self.roles[targets] & Role.DEGREE != 0)
            & self.is_polar[neighbors]
            & self._are_adjacent(targets, neighbors)
        )

    def _find_next_start(self, role: Role, triggers: np.ndarray) -> np.ndarray:
        """Returns the start unit of the next match with `role` after each of `triggers`."""
        candidates = self._find_role(role)
        return np.append(self.starts[candidates], len(self.units.ids))[
            candidates.searchsorted(triggers, "right")
        ]

    def _find_scope_ends(self, triggers: np.ndarray) -> np.ndarray:
        """A scope ends with its clause, at a word like "because", after a polar entry, or at a limit."""
        scope_starts = self.ends[triggers]
        scope_ends = np.minimum.reduce(
            [
                self._find_clause_ends(triggers),
                self._find_next_start(_SCOPE_END_ROLES, triggers),
                scope_starts + MAX_SCOPE_UNITS,
            ]
        )
        (polar_matches,) = (self.is_polar & self.is_counted).nonzero()
        polar_matches = polar_matches[self.roles.take(polar_matches + 1, mode="clip") & Role.ALTERNATIVE == 0]
        scope_ends = np.minimum(
            scope_ends,
            np.append(self.ends[polar_matches], len(self.units.ids))[
                polar_matches.searchsorted(triggers, "right")
            ],
        )
        lookahead = (scope_starts[:, None] + np.arange(MAX_SCOPE_UNITS)).clip(max=len(self.units.ids) - 1)
        content_counts = np.cumsum(~self.is_non_content[lookahead], axis=1)
        return np.minimum(
            scope_ends, scope_starts + 1 + np.sum(content_counts < MAX_SCOPE_CONTENT_UNITS, axis=1)
        )

    @cached_property
    def is_non_content(self) -> np.ndarray:
        return self._mask_units(_NON_CONTENT_ROLES)

    def _are_emphatic(self, triggers: np.ndarray) -> np.ndarray:
        """Masks emphatic negators, as in "couldn't be happier", "can't thank you enough", 没有比这更好的."""
        limits = np.minimum(
            self._find_clause_ends(triggers), self._find_next_start(_SCOPE_END_ROLES, triggers)
        )
        comparatives = self._find_next_start(Role.COMPARATIVE, triggers - 1)
        return (self.roles[triggers] & Role.EMPHATIC != 0) & (
            comparatives < np.minimum(limits, self.ends[triggers] + 5)
        )

    def _find_in_scope(self, triggers: np.ndarray, scope_ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the matches between each trigger and its scope end, and their indices in `triggers`."""
        return expand_ranges(triggers + 1, self.starts.searchsorted(scope_ends))


def _merge_sorted(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.sort(np.r_[first, second], kind="stable")
