"""Formulas as a reader would write them."""

from collections.abc import Callable, Sequence

from featureaudit.phrasing import number

MOST_TERMS = 12
Terms = Sequence[tuple[float, str]]  # Weights or powers, with names.


def as_sum(terms: Terms, constant: float = 0, show: Callable[[float], str] = number) -> str:
    parts = [(weight, _scaled(name, abs(weight))) for weight, name in _positive_first(terms)]
    if len(parts) > MOST_TERMS:
        parts[MOST_TERMS - 1 :] = [(1, f"({len(parts) - MOST_TERMS + 1} more terms)")]
    if constant:
        place = 0 if parts[0][0] < 0 < constant else len(parts)
        parts.insert(place, (constant, show(abs(constant))))
    text = " ".join(f"{'−' if weight < 0 else '+'} {name}" for weight, name in parts)
    return text[2:] if text[0] == "+" else f"−{text[2:]}"


def as_product(terms: Terms, factor: float = 1, show: Callable[[float], str] = number) -> str:
    parts = [] if number(factor) == "1" else [f"× {show(factor)}"]
    for power, name in _positive_first(terms):
        raised = {1.0: "", 2.0: "²", 3.0: "³"}.get(abs(power), f"^{number(abs(power))}")
        parts.append(f"{'/' if power < 0 else '×'} {name}{raised}")
    text = " ".join(parts)
    return text[2:] if text[0] == "×" else f"1 {text}"


def _positive_first(terms: Terms) -> Terms:
    return sorted(terms, key=lambda term: term[0] < 0)


def _scaled(name: str, weight: float) -> str:
    if number(weight) == "1":
        return name
    divisor = round(1 / weight) if weight > 1e-12 else 0
    if divisor > 1 and abs(divisor * weight - 1) < 1e-6:
        return f"{name} / {number(divisor)}"
    return f"{number(weight)} × {name}"
