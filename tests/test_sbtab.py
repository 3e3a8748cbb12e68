"""Standard states, units and pools in SBtab."""

import math

import pytest

from gibbsdb import GibbsdbError

RT = 8.314462618e-3 * 298.15
ALDOLASE = 21.0  # kJ/mol at 1 M
AT_MILLIMOLAR = ALDOLASE + RT * math.log(1e-3)
K_MOLAR = math.exp(-ALDOLASE / RT)
K_MILLIMOLAR = 1000 * K_MOLAR


def table(attributes, header, *rows):
    lines = ["\t".join(f"!{title}" for title in header.split()), *("\t".join(map(str, row)) for row in rows)]
    return "\n".join([f"!!SBtab {attributes}", *lines, ""])


def reactions(**equations):
    return table("TableID='Reaction'", "ID ReactionFormula", *equations.items())


def compounds(**identifiers):
    return table("TableID='Compound'", "ID Identifiers", *identifiers.items())


def quantity(kind, value, unit="", attributes="", reaction="ALD"):
    return table(f"TableID='Q' {attributes}", "QuantityType Reaction Value Unit", (kind, reaction, value, unit))


def energy(*arguments, **options):
    return quantity("reaction gibbs energy", *arguments, **options)


def constant(*arguments, **options):
    return quantity("equilibrium constant", *arguments, **options)


def options(*rows):
    return table("TableID='Configuration'", "Option Value Unit", *rows)


def bounds(*rows):
    return table("Unit='mM'", "QuantityType Compound Min Max", *(("concentration", *row) for row in rows))


SPLIT = reactions(ALD="FBP <=> DHAP + GAP")
MILLIMOLAR = "StandardConcentration='1mM'"
ENERGIES = {
    "stated": energy(AT_MILLIMOLAR, attributes=MILLIMOLAR),
    "stated for the file": f"!!!SBtab {MILLIMOLAR}\n" + energy(AT_MILLIMOLAR),
    "stated for a constant": constant(K_MILLIMOLAR, "dimensionless", "StandardConcentration='mM'"),
    "the constant's unit": constant(K_MILLIMOLAR, "mM"),
    "stated in another table": constant(K_MILLIMOLAR)
    + quantity("standard Gibbs energy of formation", -1, attributes=MILLIMOLAR),
    "shown by an energy": constant(K_MILLIMOLAR)
    + quantity("standard Gibbs energy of reaction", AT_MILLIMOLAR, attributes=MILLIMOLAR),
    "shown by the difference": energy(ALDOLASE) + constant(K_MILLIMOLAR),
    "shown by the rate law": constant(K_MILLIMOLAR) + quantity("Michaelis constant", 0.1, "mM"),
    "a molar constant beside a millimolar energy": constant(K_MOLAR) + energy(AT_MILLIMOLAR, attributes=MILLIMOLAR),
    "a temperature that comes later": constant(math.exp(-ALDOLASE / RT * 298.15 / 310.15))
    + options(("temperature", "37 °C")),
    "kilocalories": energy(ALDOLASE / 4.184, "kcal/mol"),
    "nothing stated": constant(K_MOLAR) + bounds(("FBP", 0.001, 10)),
}


@pytest.mark.parametrize("case", ENERGIES)
def test_the_files_energies_are_brought_to_one_molar(db, write, case):
    result = db.pathway(write("p.tsv", SPLIT + ENERGIES[case]), file_energies=True)
    assert result.reactions.dg_prime_kj_mol[0] == pytest.approx(ALDOLASE)


def test_water_and_protons_have_no_standard_concentration(db, write):
    text = reactions(ALD="ATP + w <=> ADP + Pi + 2 h") + compounds(w="kegg:C00001", h="kegg:C00080")
    result = db.pathway(write("p.tsv", text + energy(-45, attributes=MILLIMOLAR)), file_energies=True)
    assert result.reactions.dg_prime_m_kj_mol[0] == pytest.approx(-45)


@pytest.mark.parametrize(
    "name", ["ecoli_aerobic_ecm_input.tsv", "ecoli_ccm_aerobic_ProteinComposition_haverkorn_ECM_Model.tsv"]
)
def test_published_kinetic_models_are_at_one_millimolar(db, data, name):
    rows = db.pathway(data / "samples" / name, file_energies=True).reactions
    # Aldolase's K′ is 0.19 mM in both; the wrong standard state is 17 kJ/mol away.
    (aldolase,) = rows.dg_prime_kj_mol[rows.reaction_id.str.startswith("ALD")]
    assert aldolase == pytest.approx(-RT * math.log(0.19e-3), abs=0.1)


UPTAKE = reactions(T="out <=> inside", HK="inside + ATP <=> G6P + ADP")
UPTAKE += compounds(out="kegg:C00031", inside="kegg:C00031") + bounds(("out", 10, 10), ("inside", 1, 1))


@pytest.mark.parametrize("file_energies", [False, True])
def test_two_ids_with_one_identifier_are_two_pools(db, write, file_energies):
    path = write("p.tsv", UPTAKE + energy(0, reaction="T") + energy(-17, reaction="HK"))
    result = db.pathway(path, file_energies=file_energies)
    assert result.mdf_kj_mol == pytest.approx(RT * math.log(10))
    assert result.compounds.set_index("compound").max_m[["out", "inside"]].tolist() == [0.01, 0.001]
    with pytest.raises(GibbsdbError, match="could be out or inside"):
        db.pathway(path, bounds={"kegg:C00031": (1e-3, 1e-3)})


def test_two_spellings_are_one_pool(db, write):
    result = db.pathway(write("p.csv", "reaction\nG6P = F6P\nbigg:f6p + ATP = FBP + ADP"))
    assert result.compounds.compound.tolist() == ["G6P", "F6P", "ATP", "FBP", "ADP"]
    path = write("p.tsv", reactions(PGI="six <=> F6P") + compounds(six="kegg:C00092"))
    assert db.pathway(path, bounds={"G6P": (2e-3, 2e-3)}).compounds.max_m.tolist() == [2e-3, 1e-2]


@pytest.mark.parametrize(
    "settings",
    [
        options(("temperature", "37 °C"), ("ionic_strength", "100mM"), ("p_mg", 3), ("algorithm", "MDF")),
        options(("Temperature", 37, "C"), ("ionic strength", 100, "mM"), ("free Mg2+", "1 mM")),
        "!!!SBtab Document='run 2 at high temperature' Unit='' T='310.15 K' IonicStrength=‘0.1’ pMg=3\n",
    ],
)
def test_conditions_are_read_in_their_units(db, write, settings):
    expected = db.predict("FBP = DHAP + GAP", temperature=310.15, ionic_strength=0.1, pmg=3).dg_prime_kj_mol[0]
    assert db.pathway(write("p.tsv", settings + SPLIT)).reactions.dg_prime_kj_mol[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (options(("p_h", 6), ("p_h", 8)), "one ph, and it is given twice"),
        (options(("p_h", 6)) + energy(1, attributes="pH='8'"), "one ph, and it is given twice"),
        (options(("temperture", 310)), "temperture"),
        (options(("temperature", "300 R")), "unclear"),
        (energy(1) + energy(2), "energy of ALD is given twice"),
        (energy(1) + constant(1e-9), "disagree for ALD"),
        (quantity("flux", 1) + quantity("flux", -1), "flux of ALD is given twice"),
        (bounds(("FBP", 1, 2), ("FBP", 1, 3)), "bound of FBP is given twice"),
        (compounds(FBP="kegg:C00354") + compounds(FBP="kegg:C00085"), "identifier of FBP is given twice"),
        (energy(1, attributes="StandardConcentration='1 bar'"), "'bar' is not a known unit"),
        (constant(1, "g/l"), "'g/l' is not a known unit"),
    ],
    ids=range(11),
)
def test_an_unclear_value_is_refused(db, write, text, cause):
    with pytest.raises(GibbsdbError, match=cause):
        db.pathway(write("p.tsv", SPLIT + text), file_energies=True)


def test_a_proton_pump_is_not_predicted_as_if_there_were_no_membrane(db, write):
    text = reactions(S="ADP + Pi + 4 h_e <=> ATP + H2O + 4 h_c") + compounds(h_e="kegg:C00080", h_c="kegg:C00080")
    with pytest.raises(GibbsdbError, match="moves protons between h_c and h_e"):
        db.pathway(write("p.tsv", text))
