import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from gibbsdb.chem.feature_ids import Drawn
from gibbsdb.chem.features import substructure_features
from gibbsdb.chem.identity import parse_structure
from gibbsdb.errors import Refusal

L_ALANINE, D_ALANINE = "C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"
GLUCOSE = "OC[C@H]1OC(O)[C@H](O)[C@@H](O)[C@@H]1O"
C60 = (
    "c12c3c4c5c1c1c6c7c2c2c8c3c3c9c4c4c%10c5c5c1c1c6c6c%11c7c2c2c7c8c3c3c8c9c4c4c9c%10c5c5c1c1c6c6c%11c2c2c7c3c3c8c4c4c9"
    "c5c1c1c6c2c3c41"
)
METABOLITES = [
    L_ALANINE,
    GLUCOSE,
    "Nc1nc2c(ncn2[C@@H]2O[C@H](COP(=O)([O-])[O-])[C@@H](O)[C@H]2O)c(=O)[nH]1",
    "[NH3+][C@@H](Cc1c[nH+]c[nH]1)C([O-])=O",
    "CC(=O)N[C@@H](CS)C(N)=O",
    "O=C([O-])/C=C\\C(=O)O",
    "C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O",
    "C[N+](C)(C)C[C@H](O)CC([O-])=O",
]


@pytest.mark.parametrize(
    "spellings",
    [
        ("CC(=O)C(=O)O", "CC(=O)C(=O)[O-]", "InChI=1S/C3H4O3/c1-2(4)3(5)6/h1H3,(H,5,6)/p-1"),
        ("S", "[SH-]", "[S-2]"),
        ("O[N+](=O)[O-]", "[O-][N+](=O)[O-]", "InChI=1S/NO3/c2-1(3)4/q-1"),
        ("C[N+](C)(C)[O-]", "C[N+](C)(C)O"),
        ("[S-]C#N", "N=C=S"),
        (GLUCOSE, "O=C[C@H](O)[C@@H](O)[C@H](O)[C@H](O)CO"),
        ("OCC(=O)[C@@H](O)[C@H](O)[C@H](O)CO", "OC[C@H]1OC(O)(CO)[C@@H](O)[C@@H]1O"),
        ("CO", "[CH3:1][OH:2]"),
    ],
)
def test_spellings_of_one_reactant_have_one_parent(spellings):
    assert len({(s.key, s.smiles) for s in map(parse_structure, spellings)}) == 1


@pytest.mark.parametrize(
    "pair",
    [
        (L_ALANINE, D_ALANINE),
        ("O=C[C@H](O)COP(=O)(O)O", "OCC(=O)COP(=O)(O)O"),
        ("OC(=O)/C=C/C(O)=O", "OC(=O)/C=C\\C(O)=O"),
        ("[S]", "S"),
        ("OC(=O)CC(=O)C(O)=O", "OC(=O)C=C(O)C(O)=O"),
        (GLUCOSE, "OC[C@H]1O[C@H](O)[C@H](O)[C@@H](O)[C@@H]1O"),
    ],
)
def test_different_reactants_keep_different_keys(pair):
    assert len({parse_structure(text).key for text in pair}) == 2


@pytest.mark.parametrize("drawn", ["CC(N)=O", "Nc1nc2[nH]cnc2c(=O)[nH]1", "Nc1ncnc2[nH]cnc12", "CNc1ccn(C)c(=O)n1"])
def test_an_inchi_comes_back_as_the_usual_tautomer(drawn):
    mol = Chem.MolFromSmiles(drawn)
    assert parse_structure(Chem.MolToInchi(mol)).smiles == Chem.MolToSmiles(mol)


@given(st.sampled_from(METABOLITES), st.integers(1, 10**6))
def test_atom_order_changes_nothing(smiles, seed):
    (shuffled,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, randomSeed=seed)
    parent = parse_structure(smiles)
    assert parse_structure(shuffled) == parent == parse_structure(parent.smiles)
    (reordered,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(parent.smiles), 1, randomSeed=seed)
    one, other = (substructure_features(Drawn(text, "key")) for text in (parent.smiles, reordered))
    assert (one.ids.tolist(), one.counts.tolist()) == (other.ids.tolist(), other.counts.tolist())


@pytest.mark.parametrize("smiles", METABOLITES)
def test_mirror_images_share_their_energy_key_and_features(smiles):
    mirrored = smiles.replace("@@", "^").replace("@", "@@").replace("^", "@")
    one, other = map(parse_structure, (smiles, mirrored))
    assert one.energy_key == other.energy_key
    features = [substructure_features(Drawn(s.smiles, s.energy_key)) for s in (one, other)]
    assert [array.tolist() for array in features[0]] == [array.tolist() for array in features[1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C" * 100_000, "characters"),
        ("C" * 401, "heavy atoms"),
        (C60, "cage"),
        ("C1CC", "not a valid"),
        ("CC O", "not a valid"),
        ("*", "R group"),
    ],
    ids=range(6),
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_structure(text)
