"""The `scale` suite: the resolver's time and memory as a closed catalogue grows.

Names are two or three of the encoder's 20,000 most common words, drawn by Zipf's law, so that
they share words with each other and with the messages. Each size has a process of its own.
"""

import csv
import multiprocessing
import random
import string
import tempfile
import time
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from pathlib import Path

import numpy as np

from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.sources import Source
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.resolution.profile import Annotated, Value
from rasa_openslot.resolution.resolver import Resolver
from rasa_openslot.text.frozen import FrozenEncoder

MESSAGES = 1200
CASES = ["exact", "typo", "exact", "unlisted", "exact", "part"]
FRAMES = ["do you have {} in stock", "I want to buy {}", "how much is {}?", "put {} in my basket"]


def write_products(path: Path, count: int, words: list[str]) -> list[str]:
    """Writes `count` records with distinct names, and returns a sample of the names."""
    rng = random.Random(0)
    weights = list(accumulate(1 / (rank + 100) for rank in range(len(words))))
    names: dict[str, None] = {}
    while len(names) < count:
        names[" ".join(rng.choices(words, cum_weights=weights, k=rng.choice([2, 3])))] = None
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((f"{n:07}", name.title(), n % 9000 / 100) for n, name in enumerate(names))
        csv.writer(file).writerows([("id", "name", "price"), *rows])
    return rng.sample(list(names), MESSAGES + 40)


def misspell(name: str, rng: random.Random) -> str:
    """Drops, doubles or replaces one letter of the longest word."""
    word = max(name.split(), key=len)
    at = name.index(word) + rng.randrange(len(word))
    slip = rng.choice(["", name[at] * 2, rng.choice(string.ascii_lowercase.replace(name[at], ""))])
    return name[:at] + slip + name[at + 1 :]


def megabytes(field: str) -> float:
    """Linux's account of this process: `VmRSS` is its memory now, and `VmHWM` at its peak."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def longest_wait_in_reload(resolver: Resolver, path: Path, name: str) -> float:
    """The slowest message, in milliseconds, while the edited file is read again."""
    with path.open("a", encoding="utf-8") as file:
        file.write("new,A New Product,1\n")
    [loading] = resolver.library.poll() + resolver.library.poll()
    longest = 0.0
    while loading.is_alive():
        started = time.perf_counter()
        time.sleep(0.02)  # Waking up needs the interpreter's lock too, so it is timed.
        resolver.resolve(FRAMES[0].format(name), "shop", [])
        longest = max(longest, 1000 * (time.perf_counter() - started - 0.02))
    return longest


def measure(path: Path, names: list[str]) -> str:
    def example(index: int, name: str) -> Annotated:
        frame = FRAMES[index % len(FRAMES)]
        value = Value(frame.index("{}"), frame.index("{}") + len(name), "product")
        return Annotated(frame.format(name), "shop", (value,))

    examples = [example(*pair) for pair in enumerate(names[MESSAGES:])]
    model = KeyModel.shipped(FrozenEncoder.fetch())
    resolver = Resolver.train(model, examples, {}, Library([], {}))
    before, started = megabytes("VmRSS"), time.process_time()
    library = Library.read([Source(str(path), closed=True)])
    seconds = time.process_time() - started
    resolver, rng = resolver.with_library(library), random.Random(0)
    resolver.resolve("warm up", "shop", [])
    times: dict[str, list[float]] = {case: [] for case in CASES}
    outcomes = []
    for index, name in enumerate(names[:MESSAGES]):
        case = CASES[index % len(CASES)]
        unlisted = " ".join([name.split()[0], rng.choice(names).split()[-1], "deluxe"])
        part = name.partition(" ")[2]
        typed = {"exact": name, "typo": misspell(name, rng), "unlisted": unlisted, "part": part}[
            case
        ]
        message = example(rng.randrange(len(FRAMES)), typed)
        start, end, key = message.values[0]
        entity = {"entity": key, "start": start, "end": end, "value": message.text[start:end]}
        started = time.process_time()
        found = resolver.resolve(message.text, "shop", [{**entity, "confidence_entity": 0.9}])
        times[case].append(1000 * (time.process_time() - started))
        if case == "typo":
            chosen = [e["knowledge"]["name"].lower() for e in found if "knowledge" in e]
            outcomes.append((chosen == [name], bool(chosen) and name not in chosen))
    held, wait = megabytes("VmRSS") - before, longest_wait_in_reload(resolver, path, names[0])
    median, slowest = np.percentile(np.concatenate(list(times.values())), [50, 99])
    by_case = "".join(f"{np.median(each):9.2f}" for each in times.values())
    right, wrong = 100 * np.mean(outcomes, axis=0)
    return (
        f"{seconds:9.1f}{held:9.0f}{megabytes('VmHWM') - before:9.0f}"
        f"{median:11.2f}{slowest:9.2f}{by_case}{right:13.1f}{wrong:9.1f}{wait:11.0f}"
    )


def run(arguments: Namespace) -> None:
    words = FrozenEncoder.fetch().common_words(20_000)
    times = "median ms   p99 ms    exact     typo unlisted     part"
    print(f"  records  index s  held MB  peak MB  {times}  typos right    wrong  reload ms")
    for count in arguments.records:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "products.csv"
            names = write_products(path, count, words)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                print(f"{count:9}{pool.submit(measure, path, names).result()}", flush=True)
