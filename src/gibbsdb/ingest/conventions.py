"""What convention settles: the compound that a common name means, and the few that a drawing cannot describe."""

from gibbsdb.chem.identity import ELECTRON, Structure
from gibbsdb.chem.tokens import TOTAL_CO2

TOTAL_CO2_ID = "C00288"  # KEGG's bicarbonate, which TECRDB and Noor's tables use for all dissolved inorganic carbon

_AMINO_ACIDS = {
    "C00041": "alanine Ala",
    "C00062": "arginine Arg",
    "C00152": "asparagine Asn",
    "C00049": "aspartate Asp",
    "C00097": "cysteine Cys",
    "C00025": "glutamate Glu",
    "C00064": "glutamine Gln",
    "C00135": "histidine His",
    "C00407": "isoleucine Ile",
    "C00123": "leucine Leu",
    "C00047": "lysine Lys",
    "C00073": "methionine Met",
    "C00079": "phenylalanine Phe",
    "C00148": "proline Pro",
    "C00065": "serine Ser",
    "C00188": "threonine Thr",
    "C00078": "tryptophan Trp",
    "C00082": "tyrosine Tyr",
    "C00183": "valine Val",
    "C00077": "ornithine Orn",
    "C00327": "citrulline",
    "C00155": "homocysteine",
    "C00263": "homoserine",
}

# By KEGG id. The first name is the one that is shown.
_NAMES = {
    "C00001": "H2O | water | OH- | hydroxide",
    "C00080": "H+ | proton | H(+)",
    "C05359": "e- | electron",
    "C00002": "ATP",
    "C00008": "ADP",
    "C00020": "AMP",
    "C00044": "GTP",
    "C00035": "GDP",
    "C00144": "GMP",
    "C00063": "CTP",
    "C00112": "CDP",
    "C00055": "CMP",
    "C00075": "UTP",
    "C00015": "UDP",
    "C00105": "UMP",
    "C00081": "ITP",
    "C00104": "IDP",
    "C00130": "IMP",
    "C00575": "cAMP | cyclic AMP",
    "C00003": "NAD | NAD+ | NAD(+) | NADox | NAD(ox)",
    "C00004": "NADH | NADred | NAD(red)",
    "C00006": "NADP | NADP+ | NADP(+) | NADPox | NADP(ox)",
    "C00005": "NADPH | NADPred | NADP(red)",
    "C00016": "FAD",
    "C01352": "FADH2",
    "C00061": "FMN",
    "C01847": "FMNH2",
    "C00010": "CoA | CoASH | CoA-SH | HS-CoA | coenzyme A",
    "C00024": "acetyl-CoA | acetyl CoA | AcCoA",
    "C00091": "succinyl-CoA | succinyl CoA",
    "C00009": "Pi | phosphate | orthophosphate | inorganic phosphate",
    "C00013": "PPi | pyrophosphate | diphosphate",
    "C00007": "O2 | oxygen | dioxygen",
    "C00011": "CO2 | carbon dioxide",
    "C00288": "HCO3- | HCO3 | bicarbonate | carbonate | carbonic acid",
    "C00237": "carbon monoxide",
    "C00282": "H2 | hydrogen | dihydrogen",
    "C00697": "N2 | nitrogen | dinitrogen",
    "C00014": "NH3 | NH4+ | NH4 | ammonia | ammonium",
    "C00533": "nitric oxide",
    "C00088": "nitrite | NO2-",
    "C00244": "nitrate | NO3-",
    "C00027": "H2O2 | hydrogen peroxide",
    "C00283": "H2S | HS- | hydrogen sulfide | sulfide",
    "C00087": "sulfur",
    "C00094": "sulfite",
    "C00059": "sulfate",
    "C14818": "Fe2+",
    "C14819": "Fe3+",
    "C00138": "reduced ferredoxin | ferredoxin(red)",
    "C00139": "oxidized ferredoxin | ferredoxin(ox)",
    "C00051": "glutathione | GSH",
    "C00127": "glutathione disulfide | GSSG | oxidized glutathione",
    "C00019": "S-adenosyl-L-methionine | SAM | S-adenosylmethionine",
    "C00021": "S-adenosyl-L-homocysteine | SAH | S-adenosylhomocysteine",
    "C00101": "tetrahydrofolate | THF",
    "C00399": "ubiquinone",
    "C00390": "ubiquinol",
    "C00031": "D-glucose | glucose | Glc",
    "C00095": "D-fructose | fructose",
    "C00124": "D-galactose | galactose",
    "C00159": "D-mannose | mannose",
    "C00121": "D-ribose | ribose",
    "C00181": "D-xylose | xylose",
    "C00089": "sucrose",
    "C00243": "lactose",
    "C00208": "maltose",
    "C00092": "D-glucose 6-phosphate | glucose 6-phosphate | glucose-6-phosphate | G6P",
    "C00103": "D-glucose 1-phosphate | glucose 1-phosphate | glucose-1-phosphate | G1P",
    "C00085": "D-fructose 6-phosphate | fructose 6-phosphate | fructose-6-phosphate | F6P",
    "C00354": "D-fructose 1,6-bisphosphate | fructose 1,6-bisphosphate | fructose-1,6-bisphosphate | FBP",
    "C00118": "D-glyceraldehyde 3-phosphate | glyceraldehyde 3-phosphate | glyceraldehyde-3-phosphate | GAP",
    "C00111": "dihydroxyacetone phosphate | DHAP",
    "C00236": "1,3-bisphosphoglycerate",
    "C00197": "3-phospho-D-glycerate | 3-phosphoglycerate | 3PG",
    "C00631": "2-phospho-D-glycerate | 2-phosphoglycerate | 2PG",
    "C00074": "phosphoenolpyruvate | PEP",
    "C00117": "D-ribose 5-phosphate | ribose 5-phosphate | ribose-5-phosphate | R5P",
    "C00199": "D-ribulose 5-phosphate | ribulose 5-phosphate | ribulose-5-phosphate",
    "C00231": "D-xylulose 5-phosphate | xylulose 5-phosphate | xylulose-5-phosphate",
    "C00093": "sn-glycerol 3-phosphate | glycerol 3-phosphate | glycerol-3-phosphate",
    "C00119": "PRPP",
    "C00022": "pyruvate | pyruvic acid",
    "C00186": "L-lactate | lactate | lactic acid",
    "C00256": "D-lactate",
    "C00033": "acetate | acetic acid",
    "C00058": "formate | formic acid",
    "C00469": "ethanol",
    "C00084": "acetaldehyde",
    "C00116": "glycerol",
    "C00158": "citrate | citric acid",
    "C00311": "isocitrate | isocitric acid",
    "C00026": "2-oxoglutarate | alpha-ketoglutarate | ketoglutarate | AKG",
    "C00042": "succinate | succinic acid",
    "C00122": "fumarate | fumaric acid",
    "C01384": "maleate | maleic acid",
    "C00149": "L-malate | malate | malic acid",
    "C00036": "oxaloacetate | oxaloacetic acid | OAA",
    "C00037": "glycine | Gly",
    "C00133": "D-alanine",
}
CONVENTIONAL_NAMES = {accession: names.split(" | ") for accession, names in _NAMES.items()} | {
    accession: [f"L-{names.split()[0]}", *names.split()] for accession, names in _AMINO_ACIDS.items()
}
CONVENTIONAL_NAMES["C00049"].append("aspartic acid")
CONVENTIONAL_NAMES["C00025"].append("glutamic acid")


def _ferredoxin(accession: str, charge: int) -> Structure:
    # The protein counts as one atom of an element of its own, so that it has to be on both sides.
    return Structure(f"kegg:{accession}", f"kegg:{accession}", None, "", {"ferredoxin": 1}, 0, charge)


STRUCTURES = {"C05359": ELECTRON, "C00138": _ferredoxin("C00138", 0), "C00139": _ferredoxin("C00139", 1)}


def measured_token(accession: str) -> str:
    """The compound that TECRDB and Noor's tables mean by a KEGG id."""
    return TOTAL_CO2 if accession == TOTAL_CO2_ID else accession
