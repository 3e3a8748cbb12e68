"""Polymers that grow or shrink by whole units. A short chain on an R group stands for one of any length."""

import re
from functools import cache
from typing import NamedTuple

_LENGTH_OF_N = 4  # longer than any substructure that a model counts, also when it has lost two units
MAX_STEP = 2
_WITH_LENGTH = re.compile(r"(.+?) ?\((?:[nm])([+-]\d)?\)")
_ADENINE, _GUANINE = "n2cnc3c(N)ncnc32", "n2cnc3c(=O)[nH]c(N)nc32"
_CYTOSINE, _URACIL, _THYMINE = "n2ccc(N)nc2=O", "n2ccc(=O)[nH]c2=O", "n2cc(C)c(=O)[nH]c2=O"


class Polymer(NamedTuple):
    name: str
    unit: str  # SMILES, with [*:1] where it joins the chain and [*:2] where the next unit joins it
    aliases: str  # names and KEGG and BiGG ids, between bars


def _rna(name: str, base: str) -> Polymer:
    return Polymer(f"poly({name})", f"[*:1]P(=O)(O)OC[C@H]1O[C@@H]({base})[C@H](O)[C@@H]1O[*:2]", "C00046")


def _dna(name: str, base: str) -> Polymer:
    return Polymer(f"poly(d{name})", f"[*:1]P(=O)(O)OC[C@H]1O[C@@H]({base})C[C@@H]1O[*:2]", "C00039")


POLYMERS = [
    Polymer(
        "amylose",
        "[*:1][C@H]1O[C@H](CO)[C@@H](O[*:2])[C@H](O)[C@H]1O",
        "glycogen|starch|maltodextrin|14glucan|14glun|C00718|C00182|C00369|C00721|G10495|G10545",
    ),
    Polymer("cellulose", "[*:1][C@@H]1O[C@H](CO)[C@@H](O[*:2])[C@H](O)[C@H]1O", "C00760|G10481"),
    Polymer("callose", "[*:1][C@@H]1O[C@H](CO)[C@@H](O)[C@H](O[*:2])[C@H]1O", "13BDglcn|C00965|G10477"),
    Polymer("mutan", "[*:1][C@H]1O[C@H](CO)[C@@H](O)[C@H](O[*:2])[C@H]1O", "C02616|G10492"),
    Polymer("dextran", "[*:1][C@H]1O[C@H](CO[*:2])[C@@H](O)[C@H](O)[C@H]1O", "C00372|G10502"),
    Polymer("pustulan", "[*:1][C@@H]1O[C@H](CO[*:2])[C@@H](O)[C@H](O)[C@H]1O", "16BDglcn|C02493"),
    Polymer("chitin", "[*:1][C@@H]1O[C@H](CO)[C@@H](O[*:2])[C@H](O)[C@H]1NC(C)=O", "C00461|G10483"),
    Polymer("xylan", "[*:1][C@@H]1OC[C@@H](O[*:2])[C@H](O)[C@H]1O", "C02352|G10512"),
    Polymer("pectate", "[*:1][C@H]1O[C@H](C(=O)O)[C@H](O[*:2])[C@H](O)[C@H]1O", "polygalacturonate|C00470|G10506"),
    Polymer("mannan", "[*:1][C@H]1O[C@H](CO[*:2])[C@@H](O)[C@H](O)[C@@H]1O", "C00464|G10542"),
    Polymer("galactan", "[*:1][C@@H]1O[C@H](CO)[C@H](O[*:2])[C@H](O)[C@H]1O", "C05796|G10534"),
    Polymer("inulin", "[*:1][C@]1(CO[*:2])O[C@H](CO)[C@@H](O)[C@@H]1O", "C03323|G10497"),
    Polymer("levan", "[*:1][C@]1(CO)O[C@H](CO[*:2])[C@@H](O)[C@@H]1O", "C06215|G10499"),
    Polymer("polyphosphate", "[*:1]P(=O)(O)O[*:2]", "polyP|C00404"),
    Polymer("PHB", "[*:1]C(=O)C[C@@H](C)O[*:2]", "polyhydroxybutyrate|C06143"),
    *map(_rna, "AGCU", (_ADENINE, _GUANINE, _CYTOSINE, _URACIL), strict=True),
    *map(_dna, "AGCT", (_ADENINE, _GUANINE, _CYTOSINE, _THYMINE), strict=True),
]


class Chain(NamedTuple):
    polymer: Polymer
    beyond_n: int  # units

    @property
    def name(self) -> str:
        return f"{self.polymer.name}(n{self.beyond_n:+})" if self.beyond_n else f"{self.polymer.name}(n)"

    @property
    def smiles(self) -> str:
        from rdkit import Chem

        length = _LENGTH_OF_N + self.beyond_n
        units = [
            self.polymer.unit.replace(":2]", f":{at + 2}]").replace("[*:1]", f"[*:{at + 1}]") for at in range(length)
        ]
        parts = ".".join(["*CO[*:1]", *units]).replace(f"[*:{length + 1}]", "")
        return str(Chem.MolToSmiles(Chem.molzip(Chem.MolFromSmiles(parts))))


@cache
def _by_alias() -> dict[str, list[Polymer]]:
    polymers: dict[str, list[Polymer]] = {}
    for polymer in POLYMERS:
        for alias in (polymer.name, *polymer.aliases.split("|")):
            polymers.setdefault(alias.lower(), []).append(polymer)
    return polymers


def polymers_called(text: str) -> list[Polymer]:
    """Several for DNA and RNA, whose unit depends on the base."""
    return _by_alias().get(text.lower().removeprefix("kegg:").removeprefix("bigg:"), [])


def chain_of(text: str) -> Chain | None:
    """What a token such as glycogen(n+1) means."""
    found = _WITH_LENGTH.fullmatch(text)
    if found and len(polymers := polymers_called(found[1])) == 1 and abs(int(found[2] or 0)) <= MAX_STEP:
        return Chain(polymers[0], int(found[2] or 0))
    return None
