#!/usr/bin/env python3
"""Write the simulated demo cohort to sample_data/demo. No real patient or gene is in it."""

import random
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "sample_data" / "demo"
NOTICE = "# Simulated data, written by scripts/make_demo.py\n"
# For each pathway: the share of samples that it hits, and each gene's share of those hits.
PATHWAYS = {
    "Growth signalling": (0.86, {"GROW1": 5, "GROW2": 3, "GROW3": 2}),
    "Cell cycle": (0.72, {"CYCLE1": 6, "CYCLE2": 4, "CYCLE3": 3, "CYCLE4": 2}),
    "DNA repair": (0.62, {"REPAIR1": 4, "REPAIR2": 3, "REPAIR3": 3, "REPAIR4": 2, "REPAIR5": 2}),
}
COPY_NUMBER = {"GROW2": 2, "CYCLE1": -2, "CYCLE3": 2}
# Passengers on a driver's segment, and how often they share its event.
NEIGHBOURS = {"NEAR1": ("GROW2", 0.85), "NEAR2": ("CYCLE1", 0.85), "TWIN1": ("CYCLE3", 1.0)}
CLASSES = {"Missense_Mutation": 12, "Nonsense_Mutation": 2, "Frame_Shift_Del": 2, "Splice_Site": 1, "In_Frame_Del": 1}

rng = random.Random(7)
samples = [f"SIM{number:03}" for number in range(1, 201)]
normals = [f"NORMAL{number:02}" for number in range(1, 11)]
drivers = [gene for _, genes in PATHWAYS.values() for gene in genes]
passengers = {f"PASS{number:03}": 0.05 * number**-0.4 for number in range(1, 136)}


def pick(weights):
    return rng.choices(list(weights), list(weights.values()))[0]


def write(name, rows):
    (FOLDER / name).write_text(NOTICE + "".join("\t".join(map(str, row)) + "\n" for row in rows))


hits, variants = set(), []
for sample in samples:
    for share, genes in PATHWAYS.values():
        if rng.random() < share:
            driver = pick(genes)
            hits |= {(gene, sample) for gene in genes if gene == driver or rng.random() < 0.015}
    burden = rng.lognormvariate(0, 0.6) * (12 if sample in ("SIM042", "SIM117") else 1)
    hits |= {(gene, sample) for gene, rate in passengers.items() if rng.random() < rate * burden}
    for gene, (driver, share) in NEIGHBOURS.items():
        if (driver, sample) in hits and rng.random() < share:
            hits.add((gene, sample))
    variants.append((pick(passengers), sample, "Silent"))

calls = COPY_NUMBER | {gene: COPY_NUMBER[driver] for gene, (driver, _) in NEIGHBOURS.items()}
variants += [(gene, sample, pick(CLASSES)) for gene, sample in sorted(hits) if gene not in calls]
FOLDER.mkdir(parents=True, exist_ok=True)
write("mutations.maf", [("Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"), *sorted(variants)])
write("copy_number.tsv", [["Hugo_Symbol", *samples]] + [
    [gene] + [call if (gene, sample) in hits else rng.choice([0] * 10 + [-1, 1]) for sample in samples]
    for gene, call in calls.items()])

activity = {(name, sample): rng.gauss(0, 0.7) for name in PATHWAYS for sample in samples}
pathway_of = {gene: name for name, (_, genes) in PATHWAYS.items() for gene in genes}
tumour, normal = [["Hugo_Symbol", *samples]], [["Hugo_Symbol", *normals]]
for gene in drivers + list(NEIGHBOURS) + list(passengers)[:45]:
    base, direction = rng.uniform(8, 10), -1 if calls.get(gene, 0) < 0 else 1
    row = [gene]
    for sample in samples:
        level = base + rng.gauss(0, 0.5) + activity.get((pathway_of.get(gene), sample), 0)
        if gene in drivers and (gene, sample) in hits and rng.random() < 0.3:
            level += 3.6 * direction
        elif gene in drivers and rng.random() < 0.01:
            level += rng.uniform(7.5, 9)
        row.append(round(2**level))
    tumour.append(row)
    normal.append([gene] + [round(2 ** (base + rng.gauss(0, 0.3))) for _ in normals])
write("expression_tumour.tsv", tumour)
write("expression_normal.tsv", normal)
write("clinical.tsv", [("SAMPLE_ID", "SUBTYPE", "STAGE")] + [
    (sample, rng.choice("AAB"), rng.choice(["I", "II", "III"])) for sample in samples])
decoys = [[f"Decoy {number}", "simulated", *rng.sample(list(passengers), 10)] for number in range(1, 9)]
write("pathways.gmt", [[name, "simulated, planted", *genes] for name, (_, genes) in PATHWAYS.items()] + decoys)
