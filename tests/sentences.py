"""Model-written German sentences, for tests that need many and no corpus."""

from itertools import product

GERMAN = [
    f"{who} {does} {where}."
    for who, does, where in product(
        ["Ein Hund", "Eine alte Frau mit einem roten Hut", "Mein Bruder", "Das Kind", "Ein müder Koch"],
        ["schläft", "wartet seit gestern", "trinkt Wasser", "spielt mit einem kleinen Ball", "singt"],
        ["im Garten", "vor dem Haus", "am Strand, während die Sonne untergeht", "hier"],
    )
]
