-- Substructure search over reactions.

CREATE OR REPLACE FUNCTION named_group(pattern text) RETURNS text LANGUAGE sql STABLE STRICT AS $$
    SELECT name FROM functional_groups
    WHERE name = translate(lower(left(btrim(pattern), 100)), '_-', '  ') OR smarts = pattern
$$;
COMMENT ON FUNCTION named_group IS 'The functional group that a name or a pattern stands for, if any.';

CREATE OR REPLACE FUNCTION search_smarts(smarts text) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    pattern text := coalesce((SELECT g.smarts FROM functional_groups g WHERE g.name = named_group(search_smarts.smarts)), btrim(smarts));
    -- A SMARTS has one of these signs; a pasted SMILES has none.
    pasted boolean := pattern !~ '[*~,;&!$]|\[[^\]]*#';
    atoms text[] := ARRAY(SELECT (regexp_matches(left(pattern, 1000), '\[[^][]*\]|Cl|Br|[A-Za-z*]', 'g'))[1]);
    fault text;
BEGIN
    -- The cartridge cannot be interrupted inside one match, so what could take long is refused first.
    fault := CASE
        WHEN length(pattern) > 1000 THEN 'is longer than 1000 characters'
        WHEN pattern = '' OR pattern ~ '\s' THEN 'is empty or contains a space'
        WHEN cardinality(string_to_array(pattern, '.')) > 2 THEN 'has more than 2 fragments'
        WHEN cardinality(atoms) > 150 THEN 'has more than 150 atoms'
        WHEN (SELECT count(*) FROM unnest(atoms) atom WHERE atom ~ '\*|^\[?[aA]\]?$|^\[!') > 12
            THEN 'has more than 12 wildcard atoms'
    END;
    IF fault IS NULL THEN
        -- A Kekulé ring would never match a stored aromatic one.
        IF pasted AND pattern ~ '=' AND pattern ~ '[1-9]' AND pattern !~ '(^|[^A-Z])[cn]' THEN
            pattern := coalesce(substring(mol_to_smiles(mol_from_smiles(pattern::cstring))::text FROM '^.*[cn].*$'),
                                pattern);
        END IF;
        IF pasted AND qmol_from_smarts(pattern::cstring) IS NOT NULL THEN
            pattern := in_any_tautomer(pattern);
        END IF;
        -- Stored forms are neutral, so a drawn ion also matches its parent acid or base.
        pattern := regexp_replace(pattern, '\[([OSNn])-\]', '[\1;-,H1]', 'g');
        pattern := replace(replace(replace(pattern, '[NH4+]', '[NH3]'), '[NH3+]', '[NH2]'), '[NH2+]', '[NH1]');
        pattern := regexp_replace(pattern, '\[([Nn])@{0,2}H\+\]', '[\1;+0]', 'g');
        IF pasted THEN  -- whichever ring nitrogen holds the hydrogen in the stored tautomer
            pattern := replace(pattern, '[nH]', 'n');
        END IF;
        fault := CASE WHEN qmol_from_smarts(pattern::cstring) IS NULL
                      THEN 'is not a SMARTS, a SMILES or a name in functional_groups' END;
    END IF;
    IF fault IS NOT NULL THEN
        RAISE EXCEPTION 'the pattern % %', quote_literal(left(smarts, 60)), fault
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN pattern;
END $$;
COMMENT ON FUNCTION search_smarts IS 'The SMARTS that a search runs for a pattern, if it is within the limits.';

CREATE OR REPLACE FUNCTION search_pattern(smarts text) RETURNS qmol LANGUAGE sql STABLE STRICT
RETURN qmol_from_smarts(search_smarts(smarts)::cstring);
COMMENT ON FUNCTION search_pattern IS 'A SMARTS or SMILES as a query for compounds.mol, within the limits.';

CREATE OR REPLACE FUNCTION compounds_matching(smarts text) RETURNS TABLE (compound_id integer)
LANGUAGE plpgsql STABLE STRICT ROWS 20000 SET client_min_messages = error SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    wanted qmol := search_pattern(smarts);
BEGIN
    RETURN QUERY SELECT c.compound_id FROM compounds c WHERE c.mol @> wanted;
END $$;
COMMENT ON FUNCTION compounds_matching IS 'Compounds that contain the pattern.';

-- Planned once the matches are known, so that a few are looked up and many are hashed.
CREATE OR REPLACE FUNCTION reactions_of(compound_ids integer[]) RETURNS TABLE (reaction_id integer)
LANGUAGE plpgsql STABLE STRICT ROWS 300 SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY SELECT DISTINCT p.reaction_id FROM unnest(compound_ids) AS compound_id
                 JOIN participants p USING (compound_id) ORDER BY 1;
END $$;
COMMENT ON FUNCTION reactions_of IS 'Reactions that any of these compounds takes part in.';

-- This and group_changes are plain SQL and not STRICT, so that the planner sees into them and knows a group's size.
-- It prices the look-up of a prediction at several times its cost, and would read a whole run to join a small group.
-- The conditions on abs() are always true, and each makes it take a group for a third of its size.
CREATE OR REPLACE FUNCTION reactions_matching(smarts text) RETURNS TABLE (reaction_id integer) LANGUAGE sql STABLE AS $$
    SELECT g.reaction_id FROM reaction_groups g
    WHERE g.name = named_group(smarts) AND abs(g.reaction_id) > 0 AND abs(g.change) >= 0
    UNION ALL
    SELECT * FROM reactions_of(ARRAY(SELECT * FROM compounds_matching(smarts))) WHERE named_group(smarts) IS NULL
$$;
COMMENT ON FUNCTION reactions_matching IS 'Reactions with a participant that contains the pattern or named group.';

CREATE OR REPLACE FUNCTION group_counts(smarts text) RETURNS TABLE (compound_id integer, groups integer)
LANGUAGE plpgsql STABLE STRICT ROWS 20000 SET client_min_messages = error SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    named text := named_group(smarts);
    wanted qmol := search_pattern(smarts);
BEGIN
    IF named IS NULL THEN
        RETURN QUERY SELECT c.compound_id, substruct_count(c.mol, wanted, true) FROM compounds c WHERE c.mol @> wanted;
    ELSE
        RETURN QUERY SELECT g.compound_id, g.groups FROM compound_groups g WHERE g.name = named;
    END IF;
END $$;
COMMENT ON FUNCTION group_counts IS 'How often each participant of a stored reaction contains the pattern.';

CREATE OR REPLACE FUNCTION pattern_changes(smarts text) RETURNS TABLE (reaction_id integer, change float8)
LANGUAGE sql STABLE STRICT ROWS 300 AS $$
    SELECT p.reaction_id, sum(p.coefficient * groups) FROM group_counts(smarts) JOIN participants p USING (compound_id)
    GROUP BY p.reaction_id HAVING sum(p.coefficient * groups) <> 0
$$;
COMMENT ON FUNCTION pattern_changes IS 'What group_changes gives, counted anew. It is STRICT, and so never inlined.';

CREATE OR REPLACE FUNCTION group_changes(smarts text) RETURNS TABLE (reaction_id integer, change float8)
LANGUAGE sql STABLE AS $$
    SELECT g.reaction_id, g.change FROM reaction_groups g WHERE g.name = named_group(smarts) AND g.change <> 0 AND abs(g.reaction_id) > 0
    UNION ALL
    SELECT * FROM pattern_changes(smarts) WHERE named_group(smarts) IS NULL
$$;
COMMENT ON FUNCTION group_changes IS 'Net number of a group that each reaction forms, where that is not zero.';

CREATE OR REPLACE FUNCTION reactions_changing(lost text, gained text)
RETURNS TABLE (reaction_id integer, direction integer) LANGUAGE sql STABLE AS $$
    SELECT reaction_id, sign(g.change)::integer
    FROM group_changes(lost) l JOIN group_changes(gained) g USING (reaction_id) WHERE l.change * g.change < 0
$$;
COMMENT ON FUNCTION reactions_changing IS
    'Reactions that consume one group and form another: as stored (direction 1) or reversed (direction -1).';
