#!/usr/bin/env python3
"""Write the simulated exome to sample_data/exome. The gene names are real; no patient is.

sample_data/README.md says what is planted.
"""

import gzip
import itertools
import math
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "sample_data" / "exome"
KNOWLEDGE = ROOT / "src" / "knowledge" / "data"
NOTICE = "# Simulated data, written by scripts/make_exome.py. No real patient is in it.\n"
SEED = 1
SAMPLES = 300
GENES = 18_000
# Passenger mutations in a sample, silent ones included.
MEDIAN_BURDEN = 115
HYPERMUTATED = {"SIM-042": 2300, "SIM-137": 1700, "SIM-251": 2000}

# The share of the samples that each gene drives. A sample has at most one driver of a pathway, but for strays.
PATHWAYS = {
    "RAS": {"KRAS": 0.26, "BRAF": 0.20, "NRAS": 0.15, "NF1": 0.13},
    "PI3K": {"PIK3CA": 0.21, "PTEN": 0.17, "PIK3R1": 0.12, "AKT1": 0.11},
    "p53": {"TP53": 0.22, "CDKN2A": 0.14, "ATM": 0.11},
}
# The chance that a gene is mutated although another gene of its pathway is.
STRAY = 0.012
SUBTYPE_DRIVERS = {"A": "CTNNB1", "B": "ARID1A"}
SUBTYPE_DRIVER_SHARE = 0.34
NOVEL_SHARE = 0.09
PROGNOSTIC_PATHWAY = "p53"
HAZARD_RATIO = 2
MEDIAN_SURVIVAL_MONTHS = 60


@dataclass(frozen=True)
class Driver:
    """A driver's length in residues, and the weights of its kinds of mutation."""

    length: int
    hotspots: dict[str, int] = field(default_factory=dict)
    truncating: int = 0
    missense: int = 0


DRIVERS = {
    "KRAS": Driver(189, {"G12D": 32, "G12V": 24, "G12C": 14, "G13D": 14, "Q61H": 7, "A146T": 5}, missense=4),
    "BRAF": Driver(766, {"V600E": 72, "G469A": 8, "K601E": 6, "D594G": 6}, missense=8),
    "NRAS": Driver(189, {"Q61R": 42, "Q61K": 28, "Q61L": 10, "G12D": 16}, missense=4),
    "NF1": Driver(2839, truncating=85, missense=15),
    "PIK3CA": Driver(1068, {"H1047R": 36, "E545K": 28, "E542K": 16, "R88Q": 6}, missense=14),
    "PTEN": Driver(403, {"R130Q": 10, "R130G": 8, "R233*": 7}, truncating=58, missense=17),
    "PIK3R1": Driver(724, {"R348*": 10, "N564D": 8}, truncating=70, missense=12),
    "AKT1": Driver(480, {"E17K": 86, "L52R": 6}, missense=8),
    "TP53": Driver(393, {"R175H": 14, "R248Q": 12, "R273H": 11, "R282W": 6, "R213*": 5}, truncating=32, missense=20),
    "CDKN2A": Driver(156, {"R80*": 18, "R58*": 10, "H83Y": 8}, truncating=52, missense=12),
    "ATM": Driver(3056, {"R337C": 6}, truncating=76, missense=18),
    "CTNNB1": Driver(781, {"S33C": 18, "S37F": 22, "T41A": 24, "S45F": 18, "D32Y": 12}, missense=6),
    "ARID1A": Driver(2285, {"R1989*": 6}, truncating=84, missense=10),
    "NOVEL1": Driver(520, {"R217C": 55, "R217H": 30}, missense=15),
}
# Length in residues, and mutation rate against a typical gene's. The rates are made up.
LONG_PASSENGERS = {
    "TTN": (34350, 2.0),
    "MUC16": (14507, 2.6),
    "SYNE1": (8797, 1.6),
    "OBSCN": (7968, 1.5),
    "USH2A": (5202, 2.4),
    "PCLO": (5142, 2.2),
    "RYR2": (4967, 2.8),
    "DNAH5": (4624, 2.0),
    "LRP1B": (4599, 2.8),
    "FLG": (4061, 2.4),
    "CSMD3": (3707, 3.2),
}
# The table of symbols has no locus types, so RNA genes, pseudogenes and the like are told by their names.
NOT_CODING = re.compile(
    r"-|@|_|\dP$|P\d+[A-Z]?$|[A-Z]P$|OS$"
    r"|^(LINC|LNC|MIR|SNOR|SCARNA|RN[AU7VY]|IG[HKL][VDJ]|TR[ABDG][VDJ]|FRA\d|ERV|TTTY)"
)

BASES = "TCAG"
CODE = dict(
    zip(
        map("".join, itertools.product(BASES, repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
        strict=True,
    )
)
SENSE_CODONS = [codon for codon, acid in CODE.items() if acid != "*"]
TRANSITIONS = {"A": "G", "G": "A", "C": "T", "T": "C"}
PASSENGER_EVENTS = {
    "substitution": 94,
    "Frame_Shift_Del": 2.2,
    "Frame_Shift_Ins": 1,
    "Splice_Site": 2,
    "In_Frame_Del": 0.8,
}
TRUNCATIONS = {"Nonsense_Mutation": 45, "Frame_Shift_Del": 27, "Frame_Shift_Ins": 13, "Splice_Site": 15}

T = TypeVar("T")
rng = random.Random(SEED)


class Mutation(NamedTuple):
    classification: str
    change: str


@dataclass
class Gene:
    symbol: str
    length: int
    rate: float
    codons: dict[int, str] = field(default_factory=dict)
    """The made-up sequence, as far as it is drawn, so that mutations at one residue agree on its amino acid."""

    def codon(self, position: int) -> str:
        if position not in self.codons:
            self.codons[position] = rng.choice(SENSE_CODONS)
        return self.codons[position]


@dataclass
class Sample:
    name: str
    subtype: str
    burden: int
    drivers: list[str]


def pick(weights: Mapping[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def make_genes() -> dict[str, Gene]:
    genes = {symbol: Gene(symbol, length, rate) for symbol, (length, rate) in LONG_PASSENGERS.items()}
    for symbol, driver in DRIVERS.items():
        codons = {
            int(change[1:-1]): next(codon for codon in SENSE_CODONS if CODE[codon] == change[0])
            for change in driver.hotspots
        }
        genes[symbol] = Gene(symbol, driver.length, 1, codons)
    symbols = (KNOWLEDGE / "symbols.txt").read_text().split()
    coding = [symbol for symbol in symbols if symbol not in genes and not NOT_CODING.search(symbol)]
    for symbol in rng.sample(coding, GENES - len(genes)):
        length = min(max(round(rng.lognormvariate(math.log(440), 0.68)), 60), 4000)
        genes[symbol] = Gene(symbol, length, rng.lognormvariate(0, 0.35))
    return genes


def make_sample(name: str) -> Sample:
    """Draws the drivers apart from the burden, since selection and not chance put them there."""
    subtype = rng.choice(list(SUBTYPE_DRIVERS))
    drivers = []
    for shares in PATHWAYS.values():
        if rng.random() < sum(shares.values()):
            first = pick(shares)
            drivers += [gene for gene in shares if gene == first or rng.random() < STRAY]
    if rng.random() < SUBTYPE_DRIVER_SHARE:
        drivers.append(SUBTYPE_DRIVERS[subtype])
    if rng.random() < NOVEL_SHARE:
        drivers.append("NOVEL1")
    burden = round(MEDIAN_BURDEN * math.exp(min(max(rng.gauss(0, 0.65), -1.5), 1.5)))
    return Sample(name, subtype, HYPERMUTATED.get(name, burden), drivers)


def substitution(gene: Gene) -> Mutation:
    """Changes one base, so the genetic code sets the shares of silent, missense and nonsense changes."""
    position = rng.randint(2, gene.length)
    codon = gene.codon(position)
    offset = rng.randrange(3)
    base = pick({base: 4 if base == TRANSITIONS[codon[offset]] else 1 for base in BASES if base != codon[offset]})
    before = CODE[codon]
    after = CODE[codon[:offset] + base + codon[offset + 1 :]]
    if after == before:
        return Mutation("Silent", f"p.{before}{position}=")
    return Mutation("Nonsense_Mutation" if after == "*" else "Missense_Mutation", f"p.{before}{position}{after}")


def mutate(gene: Gene, event: str) -> Mutation:
    """A mutation of the given class at a random residue, or any substitution."""
    if event == "substitution":
        return substitution(gene)
    if event in ("Missense_Mutation", "Nonsense_Mutation"):
        while (mutation := substitution(gene)).classification != event:
            pass
        return mutation
    position = rng.randint(2, gene.length)
    if event == "Splice_Site":
        return Mutation(event, f"p.X{position}_splice")
    ending = "del" if event == "In_Frame_Del" else "fs"
    return Mutation(event, f"p.{CODE[gene.codon(position)]}{position}{ending}")


def driver_mutation(gene: Gene) -> Mutation:
    driver = DRIVERS[gene.symbol]
    match pick(driver.hotspots | {"truncating": driver.truncating, "missense": driver.missense}):
        case "truncating":
            return mutate(gene, pick(TRUNCATIONS))
        case "missense":
            return mutate(gene, "Missense_Mutation")
        case hotspot:
            return Mutation("Nonsense_Mutation" if hotspot.endswith("*") else "Missense_Mutation", f"p.{hotspot}")


def mutation_rows(genes: dict[str, Gene], samples: list[Sample]) -> Iterator[tuple[str, str, str, str]]:
    targets = list(genes.values())
    cumulative = list(itertools.accumulate(gene.length * gene.rate for gene in targets))
    for sample in samples:
        for symbol in sample.drivers:
            yield symbol, sample.name, *driver_mutation(genes[symbol])
        for gene in rng.choices(targets, cum_weights=cumulative, k=sample.burden):
            yield gene.symbol, sample.name, *mutate(gene, pick(PASSENGER_EVENTS))


def clinical_row(sample: Sample) -> list[str]:
    """Survival is exponential, and censored at the end of a follow-up of one to ten years."""
    at_risk = any(gene in PATHWAYS[PROGNOSTIC_PATHWAY] for gene in sample.drivers)
    death = rng.expovariate(math.log(2) / MEDIAN_SURVIVAL_MONTHS * (HAZARD_RATIO if at_risk else 1))
    follow_up = rng.uniform(12, 120)
    survival = [f"{max(min(death, follow_up), 0.1):.1f}", "1:DECEASED" if death < follow_up else "0:LIVING"]
    age = str(min(max(round(rng.gauss(63, 11)), 25), 89))
    stage = pick({"I": 25, "II": 33, "III": 28, "IV": 14})
    return [
        sample.name,
        sample.name.replace("SIM", "PATIENT"),
        sample.subtype,
        "NA" if rng.random() < 0.02 else age,
        rng.choice(["Female", "Male"]),
        "NA" if rng.random() < 0.03 else stage,
        *(["NA", "NA"] if rng.random() < 0.02 else survival),
    ]


def table(header: str, rows: Iterable[Sequence[str]]) -> bytes:
    return (NOTICE + "".join("\t".join(row) + "\n" for row in [header.split(), *rows])).encode()


def main() -> None:
    genes = make_genes()
    samples = [make_sample(f"SIM-{number:03}") for number in range(1, SAMPLES + 1)]
    mutations = sorted(set(mutation_rows(genes, samples)))
    FOLDER.mkdir(parents=True, exist_ok=True)
    # With no name and no time in its header, the archive depends only on its content.
    with (FOLDER / "mutations.maf.gz").open("wb") as file, gzip.GzipFile("", "wb", fileobj=file, mtime=0) as archive:
        archive.write(table("Hugo_Symbol Tumor_Sample_Barcode Variant_Classification HGVSp_Short", mutations))
    header = "SAMPLE_ID PATIENT_ID SUBTYPE AGE SEX STAGE OS_MONTHS OS_STATUS"
    (FOLDER / "clinical.tsv").write_bytes(table(header, map(clinical_row, samples)))


if __name__ == "__main__":
    main()
