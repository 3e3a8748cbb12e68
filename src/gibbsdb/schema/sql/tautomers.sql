-- A pasted SMILES as a pattern that matches whichever tautomer is stored. The cartridge has no such operation.

-- The bonds of a SMILES that is split into tokens, each in both directions. `symbol_at` is the token that holds the
-- bond's symbol, or else the one that the symbol would stand before.
CREATE OR REPLACE FUNCTION smiles_bonds(tokens text[])
RETURNS TABLE (atom integer, neighbour integer, symbol_at integer) LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    previous integer;
    symbol integer;
    branch_starts integer[] := '{}';
    ring integer;
    ring_atoms integer[];
    ring_symbols integer[];
    bond integer[];
BEGIN
    FOR at IN 1 .. cardinality(tokens) LOOP
        bond := NULL;
        IF tokens[at] ~ '^[-=#:/\\]$' THEN
            symbol := at;
            CONTINUE;
        ELSIF tokens[at] = '(' THEN
            branch_starts := previous || branch_starts;
        ELSIF tokens[at] = ')' THEN
            previous := branch_starts[1];
            branch_starts := branch_starts[2:];
        ELSIF tokens[at] = '.' THEN
            previous := NULL;
        ELSIF tokens[at] ~ '^%?\d+$' THEN
            ring := ltrim(tokens[at], '%')::integer;
            IF ring_atoms[ring] IS NULL THEN
                ring_atoms[ring] := previous;
                ring_symbols[ring] := symbol;
            ELSE
                bond := ARRAY[previous, ring_atoms[ring], coalesce(ring_symbols[ring], symbol, at)];
                ring_atoms[ring] := NULL;
            END IF;
        ELSE
            bond := CASE WHEN previous IS NOT NULL THEN ARRAY[previous, at, coalesce(symbol, at)] END;
            previous := at;
        END IF;
        IF bond IS NOT NULL THEN
            RETURN QUERY VALUES (bond[1], bond[2], bond[3]), (bond[2], bond[1], bond[3]);
        END IF;
        symbol := NULL;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION in_any_tautomer(smiles text) RETURNS text LANGUAGE sql IMMUTABLE STRICT AS $$
    WITH token AS (
        SELECT at::integer, found[1] AS text, substring(found[1] FROM '^\[?([A-Z][a-z]?|[a-z])') AS element
        FROM regexp_matches(smiles, '\[[^][]*\]|Cl|Br|%\d\d|.', 'g') WITH ORDINALITY AS split (found, at)
    ), bond AS (
        SELECT b.*, a.element, n.element AS neighbour_element, s.text = '=' AS is_double,
               count(*) OVER (PARTITION BY b.neighbour) AS neighbour_degree
        FROM smiles_bonds((SELECT array_agg(text ORDER BY at) FROM token)) b
        JOIN token a ON a.at = b.atom JOIN token n ON n.at = b.neighbour JOIN token s ON s.at = b.symbol_at
    ), exchanging AS (  -- from a carbon to a heteroatom that has a hydrogen to give, or a double bond to take one
        SELECT * FROM bond WHERE lower(element) = 'c' AND (
            neighbour_element = 'N' AND neighbour_degree < 3 OR neighbour_element IN ('O', 'S') AND neighbour_degree = 1)
    ), mobile AS (
        -- Imidic acids, amidines and guanidines. An amide is left as it is drawn, since that is how it is stored.
        SELECT * FROM exchanging WHERE atom IN (
            SELECT atom FROM exchanging WHERE element = 'C' GROUP BY atom
            HAVING count(*) > 1 AND bool_or(is_double AND neighbour_element = 'N'))
        UNION
        -- Lactams, lactims and amino groups that are next to an aromatic nitrogen, or across the ring from one.
        SELECT * FROM exchanging e WHERE element = 'c' AND EXISTS (
            SELECT FROM bond first LEFT JOIN bond second ON second.atom = first.neighbour AND second.element = 'c'
            LEFT JOIN bond third ON third.atom = second.neighbour AND third.element IN ('c', 'n')
            WHERE first.atom = e.atom AND 'n' IN (first.neighbour_element, third.neighbour_element))
    )
    SELECT string_agg(
        CASE WHEN at IN (SELECT symbol_at FROM mobile) THEN '-,=' ELSE '' END || CASE
            WHEN at IN (SELECT symbol_at FROM mobile) AND text ~ '^[-=/\\]$' THEN ''
            WHEN at IN (SELECT neighbour FROM mobile) THEN element
            WHEN at IN (SELECT atom FROM mobile) AND element = 'C' THEN '[C;$(C=[N,O,S])]'
            ELSE text END,
        '' ORDER BY at)
    FROM token
$$;
COMMENT ON FUNCTION in_any_tautomer IS 'A SMARTS in which the bonds that a mobile hydrogen changes are single or double.';
