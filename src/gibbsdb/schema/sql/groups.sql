-- The named groups. Changing one empties compound_groups, and the migration counts them again.

WITH changed AS (
    INSERT INTO functional_groups VALUES
        ('molecule', '*'),
        ('alcohol', '[OH][CX4]'),
        ('primary alcohol', '[OH][CH2][#6]'),
        ('secondary alcohol', '[OH][CX4H1;$(C([#6])[#6])]'),
        ('phenol', '[OH]c'),
        ('enol', '[OH]C=C'),
        ('ether', '[OX2;$(O([#6;!$(C=O)])[#6;!$(C=O)]);!a]'),
        ('epoxide', 'C1OC1'),
        ('hemiacetal', '[OH][CX4][OX2][#6]'),
        ('acetal', '[CX4;$(C([OX2][#6])[OX2][#6])]'),
        ('aldehyde', 'O=[CX3H1;$(C[#6])]'),
        ('ketone', 'O=[CX3;$(C([#6])[#6])]'),
        ('ketone next to a ring', 'O=[CX3;!R;$(C([#6;R])[#6])]'),
        ('carboxylic acid', '[CX3](=O)[OH]'),
        ('ester', 'O=[CX3;!$(C[#7])][OX2][#6]'),
        ('lactone', 'O=[#6;R]@[#8]'),
        ('thioester', '[#6]C(=O)S[#6]'),
        ('amide', 'O=[CX3][NX3]'),
        ('amine', '[NX3;+0;!$(N[!#6]);!$(N[#6]=[O,S,N])]'),
        ('primary amine', '[NH2][CX4]'),
        ('imine', '[NX2]=[CX3;!$(C([#7])~[#7])]'),
        ('guanidine', '[CX3](=N)(N)N'),
        ('nitrile', 'C#N'),
        ('nitro', '[#6][N+](=O)[O-]'),
        ('thiol', '[SH][#6]'),
        ('thioether', '[SX2;$(S([#6;!$(C=O)])[#6;!$(C=O)])]'),
        ('disulfide', '[SX2][SX2]'),
        ('sulfate ester', '[#6]OS(=O)(=O)O'),
        ('phosphate ester', '[#6;!$(C=O)]O[PX4]'),
        ('phosphoanhydride', '[PX4]O[PX4]'),
        ('acyl phosphate', 'O=CO[PX4]'),
        ('alkene', 'C=C'),
        ('alkyne', 'C#C'),
        ('benzene ring', 'c1ccccc1'),
        ('quinone', '[$(O=C1[#6]=,:[#6]C(=O)[#6]=,:[#6]1),$(O=C1C(=O)[#6]=,:[#6][#6]=,:[#6]1)]'),
        ('halide', '[F,Cl,Br,I][#6]')
    ON CONFLICT (name) DO UPDATE SET smarts = excluded.smarts WHERE functional_groups.smarts <> excluded.smarts
    RETURNING name
)
DELETE FROM compound_groups WHERE EXISTS (SELECT FROM changed);
