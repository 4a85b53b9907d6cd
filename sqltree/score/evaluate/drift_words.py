"""How a distribution has changed, in a sentence."""

import numpy as np

from sqltree.model import Column, Model
from sqltree.model.distributions import Distribution
from sqltree.model.rules import category_text, plain
from sqltree.model.values import threshold_text
from sqltree.score.evaluate.shift_tests import Array


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 or not share else f"{100 * share:.2g}%"


def against(model: Model, after: float, before: float) -> str:
    now, then = distinct_texts(model, after, before)
    return f"{now}, against {then} in training"


def distinct_texts(model: Model, after: float, before: float) -> list[str]:
    """Two rates, or two numbers, with the digits that tell them apart."""
    if model.classes:
        texts = [percent(each) for each in (after, before)]
        texts = texts if texts[0] != texts[1] else [f"{each:.1%}" for each in (after, before)]
    else:
        forms = (
            [f"{float(f'{each:.{digits}g}'):,.15g}" for each in (after, before)] for digits in range(4, 16)
        )
        texts = next((each for each in forms if each[0] != each[1]), [f"{after:,.6g}"] * 2)
    return texts


def change_in_words(
    model: Model,
    column: Column | None,
    reference: Distribution,
    before: Array,
    after: Array,
    unseen: float | None,
    mean: float | None,
) -> str:
    """The greatest change. The shares are as `aligned` gives them, and `column` is None for the score."""

    def sentence(start: str, now: float, then: float) -> str:
        return f"{start} in {percent(now)} of the rows, against {percent(then)} in training."

    name = plain(column.name) if column else "The score" if mean is not None else "The most probable class"
    floor = 0.1 / reference.n_rows
    terms = (after - before) * np.log((after + floor) / (before + floor))
    if unseen and unseen - reference.unseen_share > np.abs(after - before).max() / 2:
        return f"{name} has a category that training never saw in {percent(unseen)} of the rows."
    if terms[-1] >= terms.sum() / 3 or not (before[:-1].any() and after[:-1].any()):
        return sentence(f"{name} is missing", after[-1], before[-1])
    if cuts := reference.cuts:
        above = [1 - np.cumsum(each[: len(cuts)]) / each[:-1].sum() for each in (after, before)]
        at = int(np.abs(above[0] - above[1]).argmax())
        words = sentence(
            f"{name} is above {_cut_text(column, cuts[at])}", *(max(0, each[at]) for each in above)
        )
        if mean is not None and reference.mean is not None:
            words += f" Its mean is {against(model, mean, reference.mean)}."
        return words
    at = int(terms[:-1].argmax())
    if at == len(terms) - 2:
        return sentence(f"{name} has a rare or new category", after[at], before[at])
    text = category_text(column or model.target, reference.bins[at].category or "")
    return sentence(f"{name} is {text}", after[at], before[at])


def _cut_text(column: Column | None, cut: float) -> str:
    if column is not None and column.kind != "numeric" and abs(cut) < 2**62:
        return threshold_text(column, int(cut // 1))
    return f"{cut:,.12g}"
