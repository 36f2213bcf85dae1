"""Timing, and the Markdown that reports it."""

import statistics
import time
from itertools import cycle, islice, permutations

MB = 1024 * 1024


def milliseconds(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def medians(rounds, measures):
    """The measures take turns, in every order, so that the machine's load and each other's wake hit them alike."""
    samples = {name: [] for name in measures}
    for order in islice(cycle(permutations(measures)), rounds):
        for name in order:
            samples[name].append(measures[name]())
    return {name: statistics.median(values) for name, values in samples.items()}


def medians_ms(rounds, works):
    return medians(rounds, {name: lambda work=work: milliseconds(work) for name, work in works.items()})


def median_ms(rounds, work):
    return statistics.median(milliseconds(work) for _ in range(rounds))


def ms(value):
    """About three figures."""
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f} ms"


def print_table(heads, rows):
    """Each row appears as soon as it is measured."""
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
