"""Flat listings of labels and instructions, as a subject."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise, product
from random import Random

from kit.checks.subjects.subject import Family, Subject
from kit.ir import OPS, TERMINATORS, Instr, Label

Listing = list[Label | Instr]
LEVELS = ("tidy", "falling", "unlabelled", "awkward")

# Labels that an answer might make up for a block that has none.
INVENTED = [
    stem + suffix
    for stem in ("entry", "unreachable", "start", "dead", "block", "anon", "b", "bb", "L", "_b")
    for suffix in ("", "0", "1", "2", ".0", ".1", ".2", "_0", "_1", "_2")
]


def sketch_listing(words: str) -> Listing:
    """A listing from words: `a:` is a label, `>a` jumps, `>a,b` branches, `7` is a constant, and
    `print,x` is an opcode with its operands."""
    listing: Listing = []
    for word in words.split():
        labels = word[1:].split(",")
        if word.endswith(":"):
            listing.append(word[:-1])
        elif word.isdigit():
            listing.append(Instr("const", "x", "int", value=int(word)))
        elif not word.startswith(">"):
            op, *args = word.split(",")
            listing.append(Instr(op, args=args, funcs=["f"] * (op == "call")))
        elif len(labels) == 1:
            listing.append(Instr("jmp", labels=labels))
        else:
            listing.append(Instr("br", args=["p"], labels=labels))
    return listing


def random_listing(rng: Random, level: int) -> Listing:
    """Level 1 adds fall-throughs, 2 code with no label, and 3 awkward labels and jumps."""
    labels = rng.sample(INVENTED if level > 2 else "acdefghk", rng.randint(2, 6))
    targets = labels if level > 2 else labels[1:]
    words = []
    for i, label in enumerate(labels):
        words += [f"{label}:"] if i or level < 2 or label in targets or rng.random() < 0.5 else []
        for _ in range(rng.choice([1, 1, 2, 3]) if level > 1 else 1):
            words += [
                rng.choice(["print,x", "call,x", "nop", str(len(words))])
                for _ in range(rng.randint(0, 2))
            ]
            a, b = rng.choices(targets, k=2)
            words.append(
                rng.choice(["ret", "ret,x", f">{a}", f">{a},{b}"] + [""] * 2 * (level > 0))
            )
    opening = ["0"] if level > 2 and rng.random() < 0.5 else []
    return sketch_listing(" ".join(opening + words))


def is_terminator(item: Label | Instr) -> bool:
    return isinstance(item, Instr) and item.op in TERMINATORS


def _labels(listing: Listing) -> list[Label]:
    return [item for item in listing if isinstance(item, str)]


def _targets(listing: Listing) -> list[list[Label]]:
    return [item.labels for item in listing if isinstance(item, Instr)]


def _many_blocks(size: int) -> Listing:
    return sketch_listing(" ".join(f"n{i}: {i} >n{i} {i} ret" for i in range(size)))


def _every_opcode() -> Listing:
    """Each opcode at the start of a block, after a terminator and at the end of a block."""
    falsy = {"int": 0, "bool": False, "float": 0.0}
    listing: Listing = [Instr("const", "x", type, value=value) for type, value in falsy.items()]
    for name, op in OPS.items():
        if name not in (*TERMINATORS, "const"):
            args, funcs = ["x", "y"][: len(op.takes or "")], ["f"] * (name == "call")
            instr = Instr(name, op.gives and "x", op.gives, args, funcs=funcs)
            listing += [name, instr, Instr("ret"), instr]
    return listing


def _doubled(listing: Listing, rng: Random) -> Listing:
    """Some instructions twice in a row."""
    return [
        each
        for item in listing
        for each in [item] * (1 if type(item) is str else rng.randint(1, 2))
    ]


class Listings(Subject[Listing]):
    """No label is defined twice, and each one named is defined. A generator's word is a level."""

    count = 20
    varied = 45
    traps = (
        "ret", "ret,x", "a:", "a: c: d:", ">a a:", "nop nop", "call,x call,x print,x,y,z",
        "a: ret ret ret", "a: >c >c c: ret,x", "a: 1 1 ret 1 1 ret c:", "ret 1 c: ret 2",
        "a: >c,a c:", "a: >a,a", "a: c: >a", "a: c: >c", "a: ret >a", "a: >c c: ret 1 >c,a",
        "a: 1 c: 1", "a: 1 ret c: 1 ret d: 1", "a: 0 c: 1 ret 1", "a: >d c: >d d: >c",
        "x: print,x p: >x,p f: call,x", "ret: 1 jmp: >br br: >ret,jmp", "0: 1 1: ret 2 >0",
        _every_opcode(),
    )  # fmt: skip
    families = (Family(_many_blocks, 120),)
    disguises = (_doubled,)
    features = {
        "both arms to one block": lambda items: any(len({*ls}) < len(ls) for ls in _targets(items)),
        "the first label in a second arm": lambda items: any(
            labels[1:] == items[:1] != labels[:1] for labels in _targets(items)
        ),
        "two terminators in a row": lambda items: any(
            is_terminator(a) and is_terminator(b) for a, b in pairwise(items)
        ),
        "one label that begins another": lambda items: any(
            b.startswith(a) for a, b in pairwise(sorted(_labels(items)))
        ),
        "a depth of 200": lambda items: sum(map(is_terminator, items)) >= 200,
    }

    def read(self, text: str) -> Listing:
        return sketch_listing(text)

    def make(self, rng: Random, *words: str) -> Listing:
        return random_listing(rng, LEVELS.index(words[0] if words else rng.choice(LEVELS[2:])))

    def tiny(self) -> Iterable[Listing]:
        for length in 1, 2, 3:
            for words in product([":", "nop", "ret", ">a", ">c"], repeat=length):
                labels = iter("acd")
                yield sketch_listing(" ".join(next(labels) + w if w == ":" else w for w in words))

    def vary(self, specimen: Listing, rng: Random) -> Listing:
        """An item more or less, or one in another's place. A new one may equal an old one."""
        a, b = rng.choices([*_labels(specimen), "a"], k=2)
        new = rng.choice([*sketch_listing(f"a: k: >{a} >{a},{b} ret ret,x 0"), *specimen[-6:]])
        at = rng.randint(0, len(specimen))
        return specimen[:at] + [new] * (rng.random() < 0.8) + specimen[at + rng.randint(0, 1) :]

    def unfit(self, specimen: Listing) -> str | None:
        labels = _labels(specimen)
        if len(set(labels)) < len(labels):
            return "a label is defined twice"
        return (
            "a label is not defined" if set[str]().union(*_targets(specimen)) - {*labels} else None
        )

    def smaller(self, specimen: Listing) -> Iterable[Listing]:
        """The listing less a run of items, long runs first; then with a jump turned into `ret`."""
        for length in 64, 16, 4, 2, 1:
            for start in range(0, len(specimen), max(1, length // 2)):
                yield specimen[:start] + specimen[start + length :]
        for i, item in enumerate(specimen):
            if is_terminator(item):
                yield [*specimen[:i], Instr("ret"), *specimen[i + 1 :]]

    def names(self, specimen: Listing) -> list[list[str]]:
        return [_labels(specimen)]

    def rename(self, specimen: Listing, new: Mapping[str, str]) -> Listing:
        return [
            new.get(item, item)
            if isinstance(item, str)
            else replace(item, labels=[new.get(label, label) for label in item.labels])
            for item in specimen
        ]


LISTINGS = Listings()
