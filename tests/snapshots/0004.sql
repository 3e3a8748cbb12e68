SELECT pg_catalog.set_config('search_path', '', false);
CREATE EXTENSION IF NOT EXISTS rdkit WITH SCHEMA public;
CREATE FUNCTION public.accessions_in(source_ids integer[]) RETURNS TABLE(namespace text, accession text, reaction_id integer, scale double precision, name text, ec text, equation text, status text, reason text, source_id integer)
    LANGUAGE sql STABLE
    AS $$
    SELECT DISTINCT ON (namespace, accession) * FROM (
        SELECT namespace, accession, reaction_id, scale, name, ec, equation, NULL AS status, NULL AS reason, source_id
        FROM reaction_records
        UNION ALL
        SELECT namespace, accession, NULL, NULL, NULL, NULL, text, status, reason, source_id FROM rejections
    ) known
    WHERE source_id = ANY (source_ids) AND accession IS NOT NULL
    -- The latest source has the last word, except that a user's rejected row takes no id from a stored one.
    ORDER BY namespace, accession, namespace = 'user' AND reaction_id IS NULL, source_id DESC, reaction_id
$$;
CREATE FUNCTION public.active_source_ids() RETURNS integer[]
    LANGUAGE sql STABLE
    AS $$
    SELECT array_agg(source_id) FROM sources WHERE active
$$;
CREATE TABLE public.runs (
    run_id integer NOT NULL,
    model text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    parameters jsonb NOT NULL,
    seed integer NOT NULL,
    source_ids integer[] NOT NULL,
    observation_ids integer[] NOT NULL,
    feature_set text,
    species_set_id integer,
    fit_id integer NOT NULL,
    versions jsonb NOT NULL,
    checksum text NOT NULL
);
CREATE FUNCTION public.answering_run(model text, run integer) RETURNS public.runs
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    chosen runs;
BEGIN
    SELECT * INTO chosen FROM runs WHERE species_set_id IS NOT NULL AND run_id = coalesce(run, (
        SELECT p.run_id FROM promotions p WHERE p.model = answering_run.model ORDER BY promotion_id DESC LIMIT 1));
    IF NOT FOUND THEN
        RAISE EXCEPTION 'no run predicts reactions as %', coalesce('run ' || run, 'model ' || quote_nullable(model))
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF run IS NOT NULL AND run IN (SELECT run_id FROM retirements) THEN
        RAISE EXCEPTION 'run % is retired', run USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN chosen;
END $$;
CREATE FUNCTION public.boltzmann_factor(gap double precision, t double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN exp((- LEAST((gap / ((0.008314462618)::double precision * t)), (50)::double precision)));
CREATE FUNCTION public.check_conditions(ph double precision, ionic_strength double precision, pmg double precision, temperature double precision) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $$
DECLARE
    fault text := CASE
        WHEN (ph BETWEEN 0 and 14) IS NOT TRUE THEN format('pH must be between 0 and 14, not %L', ph)
        WHEN (ionic_strength BETWEEN 0 and 4) IS NOT TRUE
            THEN format('ionic strength (M) must be between 0 and 4, not %L', ionic_strength)
        WHEN (pmg BETWEEN -0.5 and 20) IS NOT TRUE THEN format('pMg must be between -0.5 and 20, not %L', pmg)
        WHEN (temperature BETWEEN 263.15 and 383.15) IS NOT TRUE
            THEN format('temperature (K) must be between 263.15 and 383.15, not %L', temperature)
                || CASE WHEN temperature + 273.15 BETWEEN 263.15 and 383.15
                        THEN format('; for %s °C give %s K', temperature, temperature::numeric + 273.15) ELSE '' END
    END;
BEGIN
    IF fault IS NOT NULL THEN
        RAISE EXCEPTION USING MESSAGE = fault, ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN true;
END $$;
CREATE FUNCTION public.compound_shift(set_id integer, fit integer, thermal boolean, compound integer, ph double precision, ionic_strength double precision, pmg double precision, t double precision) RETURNS TABLE(dg double precision, constant_id bigint, sensitivity double precision, constant_sd double precision)
    LANGUAGE sql STABLE
    AS $$
    WITH corrected AS (
        SELECT s.*, s.dg_kj_mol + CASE WHEN s.magnesiums > 0 THEN coalesce(f.correction_kj_mol, 0) ELSE 0 END
               + coalesce(sum(f.correction_kj_mol) FILTER (WHERE s.magnesiums = 0) OVER (ORDER BY s.protons), 0) AS g
        FROM species s LEFT JOIN LATERAL (
            SELECT correction_kj_mol FROM fit_constants f WHERE f.fit_id = fit AND f.constant_id = s.constant_id LIMIT 1
        ) f ON true
        WHERE s.species_set_id = set_id AND s.compound_id = compound
    ), transformed AS (
        SELECT protons, magnesiums, constant_id, constant_sd_kj_mol,
               species_energy(g, tds_kj_mol * thermal::int, cp_j_mol_k * thermal::int, protons, charge, magnesiums,
                              ph, ionic_strength, pmg, t) AS here,
               species_energy(g, 0, 0, protons, charge, magnesiums,
                              7, 0.25, 14, 298.15) AS at_reference
        FROM corrected OFFSET 0
    ), pooled AS (
        SELECT protons, magnesiums, constant_id, constant_sd_kj_mol,
               -- The shift is the compound's, so one row alone carries it.
               CASE row_number() OVER () WHEN 1
                   THEN pooled_energy(here, t) OVER () - pooled_energy(at_reference, 298.15) OVER () END AS dg,
               boltzmann_factor(here - pooled_energy(here, t) OVER (), t)
               - boltzmann_factor(at_reference - pooled_energy(at_reference, 298.15) OVER (), 298.15)
                   AS population_change
        FROM transformed
    )
    SELECT * FROM (
        SELECT dg, constant_id, CASE WHEN constant_id IS NULL THEN 0 WHEN magnesiums > 0 THEN population_change
                                     ELSE sum(population_change) OVER (ORDER BY protons DESC) END AS sensitivity,
               constant_sd_kj_mol
        FROM pooled
    ) terms WHERE dg IS NOT NULL OR abs(sensitivity) > 1e-07
$$;
CREATE FUNCTION public.compounds_as_of(source_id integer) RETURNS TABLE(compound_id integer, key text, energy_key text, name text, smiles text, inchikey text, elements jsonb, protons integer, charge integer)
    LANGUAGE sql STABLE
    AS $$
    SELECT c.compound_id, c.key, c.energy_key, coalesce((
               SELECT n.name FROM former_names n WHERE n.compound_id = c.compound_id AND n.last_source_id >= source_id
               ORDER BY n.last_source_id LIMIT 1
           ), c.name), c.smiles, c.inchikey, c.elements, c.protons, c.charge
    FROM (
        SELECT c.compound_id, c.key, c.energy_key, c.name, c.smiles, c.inchikey, c.elements, c.protons, c.charge
        FROM compounds c WHERE NOT EXISTS (
            SELECT FROM former_structures f WHERE f.compound_id = c.compound_id AND f.last_source_id >= source_id)
        UNION ALL
        SELECT c.compound_id, c.key, f.energy_key, c.name, f.smiles, f.inchikey, f.elements, f.protons, f.charge
        FROM former_structures f JOIN compounds c ON c.compound_id = f.compound_id
        WHERE f.last_source_id >= source_id AND NOT EXISTS (
            SELECT FROM former_structures earlier WHERE earlier.compound_id = f.compound_id
            AND earlier.last_source_id >= source_id AND earlier.last_source_id < f.last_source_id)
    ) c
$$;
CREATE FUNCTION public.compounds_matching(smarts text) RETURNS TABLE(compound_id integer)
    LANGUAGE plpgsql STABLE STRICT ROWS 20000
    SET client_min_messages TO 'error'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    wanted qmol := search_pattern(smarts);
BEGIN
    RETURN QUERY SELECT c.compound_id FROM compounds c WHERE c.mol @> wanted;
END $$;
CREATE FUNCTION public.detail_with(detail text, dg_kj_mol double precision, note text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((note IS NULL) OR (dg_kj_mol IS NULL)) THEN detail ELSE COALESCE(((detail || '; '::text) || note), note) END;
CREATE FUNCTION public.deviation_at(covariance double precision[], fitted_ids bigint[], t double precision, constant_ids bigint[], sensitivities double precision[], sds double precision[]) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $$
DECLARE
    places integer[] := '{1, 2}';  -- in the covariance
    weights float8[] := ARRAY[1, entropy_factor(t)];
    place integer;
    variance float8 := 0;
BEGIN
    FOR k IN 1..coalesce(cardinality(constant_ids), 0) LOOP
        place := 2 + array_position(fitted_ids, constant_ids[k]);
        IF place IS NULL THEN
            variance := variance + (sensitivities[k] * sds[k]) ^ 2;
        ELSE
            places := places || place;
            weights := weights || sensitivities[k];
        END IF;
    END LOOP;
    FOR i IN 1..cardinality(places) LOOP
        FOR j IN 1..i LOOP
            variance := variance + CASE i WHEN j THEN 1 ELSE 2 END * weights[i] * weights[j] * covariance[places[i]][places[j]];
        END LOOP;
    END LOOP;
    RETURN sqrt(greatest(variance, 0));
END $$;
CREATE FUNCTION public.potential_mv(dg_kj_mol double precision, electrons double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((('-1000'::integer)::double precision * dg_kj_mol) / (electrons * (96.48533212)::double precision));
CREATE TABLE public.prediction_records (
    run_id integer NOT NULL,
    reaction_id integer NOT NULL,
    dg_prime_kj_mol double precision,
    sd_kj_mol double precision,
    electrons double precision,
    status text NOT NULL,
    detail text,
    tds_kj_mol double precision,
    constant_ids bigint[],
    covariance double precision[]
);
CREATE TABLE public.reactions (
    reaction_id integer NOT NULL,
    key uuid NOT NULL,
    equation text NOT NULL,
    kind text NOT NULL,
    CONSTRAINT reactions_kind CHECK ((kind = ANY (ARRAY['reaction'::text, 'formation'::text])))
);
CREATE VIEW public.prediction_history AS
 SELECT p.reaction_id,
    r.equation AS reaction,
    p.dg_prime_kj_mol,
    p.sd_kj_mol,
    public.potential_mv(p.dg_prime_kj_mol, p.electrons) AS e_prime_mv,
    p.status,
    p.detail,
    runs.model,
    p.run_id,
    (7)::double precision AS ph,
    (0.25)::double precision AS ionic_strength,
    (14)::double precision AS pmg,
    (298.15)::double precision AS temperature
   FROM ((public.prediction_records p
     JOIN public.runs USING (run_id))
     LEFT JOIN public.reactions r USING (reaction_id));
CREATE FUNCTION public.dg_prime(reaction_id bigint, ph double precision DEFAULT 7, ionic_strength double precision DEFAULT 0.25, pmg double precision DEFAULT 14, temperature double precision DEFAULT 298.15, model text DEFAULT 'gp'::text, run integer DEFAULT NULL::integer) RETURNS public.prediction_history
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
#variable_conflict use_variable
DECLARE
    chosen runs := answering_run(model, run);
    note text := extrapolation_note(chosen.fit_id, ph, ionic_strength, pmg, temperature);
    thermal boolean := has_entropies(chosen.fit_id);
    answer prediction_history;
BEGIN
    PERFORM check_conditions(ph, ionic_strength, pmg, temperature);
    SELECT moved.* INTO answer
    FROM prediction_records p JOIN reactions r USING (reaction_id), LATERAL (
        SELECT sum(dg) AS dg, array_agg(constant_id) FILTER (WHERE sensitivity <> 0) AS ids,
               array_agg(sensitivity) FILTER (WHERE sensitivity <> 0) AS sensitivities,
               array_agg(sd) FILTER (WHERE sensitivity <> 0) AS sds
        FROM (
            SELECT c.constant_id, sum(a.coefficient * c.dg) AS dg, sum(a.coefficient * c.sensitivity) AS sensitivity,
                   max(c.constant_sd) AS sd
            FROM participants a, compound_shift(
                chosen.species_set_id, chosen.fit_id, thermal, a.compound_id, ph, ionic_strength, pmg, temperature) c
            WHERE a.reaction_id = p.reaction_id AND p.dg_prime_kj_mol IS NOT NULL GROUP BY 1
        ) by_constant
    ) shift, prediction_at(p, r.equation, chosen.model, note, shift.dg, shift.ids, shift.sensitivities, shift.sds,
                           ph, ionic_strength, pmg, temperature) moved
    WHERE p.run_id = chosen.run_id AND p.reaction_id = reaction_id;
    IF NOT FOUND AND reaction_id IS NOT NULL THEN
        RAISE EXCEPTION 'run % has no reaction %', chosen.run_id, reaction_id
            USING ERRCODE = 'no_data_found', HINT = 'A reaction loaded after a run enters the next: gibbsdb train';
    END IF;
    RETURN answer;
END $$;
CREATE FUNCTION public.dg_prime_all(ph double precision DEFAULT 7, ionic_strength double precision DEFAULT 0.25, pmg double precision DEFAULT 14, temperature double precision DEFAULT 298.15, model text DEFAULT 'gp'::text, run integer DEFAULT NULL::integer) RETURNS SETOF public.prediction_history
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    SET work_mem TO '128MB'
    SET jit TO 'off'
    AS $$
#variable_conflict use_variable
DECLARE
    chosen runs := answering_run(model, run);
    note text := extrapolation_note(chosen.fit_id, ph, ionic_strength, pmg, temperature);
    thermal boolean := has_entropies(chosen.fit_id);
BEGIN
    PERFORM check_conditions(ph, ionic_strength, pmg, temperature);
    RETURN QUERY
    WITH compound_shifts AS MATERIALIZED (
        SELECT a.compound_id, c.* FROM (SELECT DISTINCT compound_id FROM participants) a, compound_shift(
            chosen.species_set_id, chosen.fit_id, thermal, a.compound_id, ph, ionic_strength, pmg, temperature) c
    ), by_constant AS (
        SELECT a.reaction_id, c.constant_id, sum(a.coefficient * c.dg) AS dg,
               sum(a.coefficient * c.sensitivity) AS sensitivity, max(c.constant_sd) AS sd
        FROM participants a JOIN compound_shifts c USING (compound_id) GROUP BY 1, 2
    ), shifts AS MATERIALIZED (
        SELECT b.reaction_id, sum(dg) AS dg, array_agg(constant_id) FILTER (WHERE sensitivity <> 0) AS ids,
               array_agg(sensitivity) FILTER (WHERE sensitivity <> 0) AS sensitivities,
               array_agg(sd) FILTER (WHERE sensitivity <> 0) AS sds
        FROM by_constant b GROUP BY 1
    )
    SELECT moved.*
    FROM prediction_records p JOIN reactions r USING (reaction_id) LEFT JOIN shifts shift USING (reaction_id),
         prediction_at(p, r.equation, chosen.model, note, shift.dg, shift.ids, shift.sensitivities, shift.sds,
                       ph, ionic_strength, pmg, temperature) moved
    WHERE p.run_id = chosen.run_id;
END $$;
CREATE FUNCTION public.entropy_factor(t double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((1)::double precision - (t / (298.15)::double precision));
CREATE FUNCTION public.extrapolation_note(fit integer, ph double precision, ionic_strength double precision, pmg double precision, temperature double precision) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    given jsonb := jsonb_build_object('ph', ph, 'ionic_strength', ionic_strength, 'pmg', pmg, 'temperature', temperature);
BEGIN
    RETURN (
        SELECT string_agg(support ->> 'note', '; ' ORDER BY place)
        FROM fits, jsonb_array_elements(summary -> 'supported') WITH ORDINALITY AS ranges (support, place)
        WHERE fit_id = fit AND given -> (support ->> 'condition') NOT BETWEEN support -> 'low' AND support -> 'high');
END $$;
CREATE FUNCTION public.group_changes(smarts text) RETURNS TABLE(reaction_id integer, change double precision)
    LANGUAGE sql STABLE
    AS $$
    SELECT g.reaction_id, g.change FROM reaction_groups g WHERE g.name = named_group(smarts) AND g.change <> 0 AND abs(g.reaction_id) > 0
    UNION ALL
    SELECT * FROM pattern_changes(smarts) WHERE named_group(smarts) IS NULL
$$;
CREATE FUNCTION public.group_counts(smarts text) RETURNS TABLE(compound_id integer, groups integer)
    LANGUAGE plpgsql STABLE STRICT ROWS 20000
    SET client_min_messages TO 'error'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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
CREATE FUNCTION public.has_entropies(fit integer) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT summary ? 'entropy_sd' FROM fits WHERE fit_id = fit);
END $$;
CREATE FUNCTION public.in_any_tautomer(smiles text) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT
    AS $_$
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
$_$;
CREATE TABLE public.observation_records (
    observation_id integer NOT NULL,
    source_id integer NOT NULL,
    place text NOT NULL,
    reaction_id integer NOT NULL,
    scale double precision NOT NULL,
    equation text NOT NULL,
    kind text NOT NULL,
    dg_prime_kj_mol double precision,
    k_prime double precision,
    printed_k_prime double precision,
    e_prime_mv double precision,
    species_dg_kj_mol double precision,
    species_charge integer,
    ph double precision,
    ionic_strength double precision,
    pmg double precision,
    temperature double precision,
    ec text,
    enzyme text,
    method text,
    grade text,
    reference text NOT NULL,
    url text,
    note text,
    estimates jsonb,
    unusable text,
    total_co2 boolean NOT NULL,
    dh_prime_kj_mol double precision,
    ds_j_mol_k double precision,
    sd_kj_mol double precision,
    CONSTRAINT observation_records_kind CHECK ((kind = ANY (ARRAY['equilibrium'::text, 'formation'::text, 'potential'::text, 'enthalpy'::text, 'entropy'::text])))
);
CREATE FUNCTION public.is_same_measurement(one public.observation_records, other public.observation_records) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT one.kind = other.kind
       AND abs(coalesce(one.dg_prime_kj_mol, one.dh_prime_kj_mol) / one.scale
               - coalesce(other.dg_prime_kj_mol, other.dh_prime_kj_mol) / other.scale) < 0.01
       AND one.total_co2 = other.total_co2
       AND coalesce(abs(one.ph - other.ph) < 0.005, true)
       AND coalesce(abs(one.ionic_strength - other.ionic_strength) < 0.0005, true)
       AND coalesce(abs(one.pmg - other.pmg) < 0.005, true)
       AND coalesce(abs(one.temperature - other.temperature) < 0.2, true)
       AND (lower(one.reference) = lower(other.reference) OR (
           reported = coalesce(other.k_prime, other.e_prime_mv, other.dg_prime_kj_mol, other.dh_prime_kj_mol)
           AND reported <> to_char(reported, '9.999EEEE')::float8))
    FROM coalesce(one.k_prime, one.e_prime_mv, one.dg_prime_kj_mol, one.dh_prime_kj_mol) AS reported
$$;
CREATE FUNCTION public.legendre_step(pooled double precision, dg double precision, protons integer, charge integer, magnesiums integer, ph double precision, ionic_strength double precision, pmg double precision, t double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
BEGIN
    RETURN pooling_step(pooled, species_energy(dg, 0, 0, protons, charge, magnesiums, ph, ionic_strength, pmg, t), t);
END $$;
CREATE FUNCTION public.named_group(pattern text) RETURNS text
    LANGUAGE sql STABLE STRICT
    AS $$
    SELECT name FROM functional_groups
    WHERE name = translate(lower(left(btrim(pattern), 100)), '_-', '  ') OR smarts = pattern
$$;
CREATE FUNCTION public.pattern_changes(smarts text) RETURNS TABLE(reaction_id integer, change double precision)
    LANGUAGE sql STABLE STRICT ROWS 300
    AS $$
    SELECT p.reaction_id, sum(p.coefficient * groups) FROM group_counts(smarts) JOIN participants p USING (compound_id)
    GROUP BY p.reaction_id HAVING sum(p.coefficient * groups) <> 0
$$;
CREATE FUNCTION public.pooling_step(pooled double precision, energy double precision, t double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
BEGIN
    RETURN least(pooled, energy) - 0.008314462618::float8 * t * ln(1 + boltzmann_factor(abs(pooled - energy), t));
END $$;
CREATE FUNCTION public.prediction_at(p public.prediction_records, equation text, model text, note text, shift double precision, constant_ids bigint[], sensitivities double precision[], sds double precision[], ph double precision, ionic_strength double precision, pmg double precision, temperature double precision) RETURNS SETOF public.prediction_history
    LANGUAGE sql STABLE
    AS $$
    SELECT p.reaction_id, equation, dg,
           CASE WHEN p.covariance IS NULL THEN p.sd_kj_mol
                ELSE deviation_at(p.covariance, p.constant_ids, temperature, prediction_at.constant_ids, sensitivities, sds) END,
           potential_mv(dg, p.electrons), status_with(p.status, note), detail_with(p.detail, dg, note), model, p.run_id,
           ph, ionic_strength, pmg, temperature
    FROM (SELECT p.dg_prime_kj_mol + coalesce(p.tds_kj_mol, 0) * entropy_factor(temperature) + shift AS dg) moved
$$;
CREATE FUNCTION public.reactions_changing(lost text, gained text) RETURNS TABLE(reaction_id integer, direction integer)
    LANGUAGE sql STABLE
    AS $$
    SELECT reaction_id, sign(g.change)::integer
    FROM group_changes(lost) l JOIN group_changes(gained) g USING (reaction_id) WHERE l.change * g.change < 0
$$;
CREATE FUNCTION public.reactions_matching(smarts text) RETURNS TABLE(reaction_id integer)
    LANGUAGE sql STABLE
    AS $$
    SELECT g.reaction_id FROM reaction_groups g
    WHERE g.name = named_group(smarts) AND abs(g.reaction_id) > 0 AND abs(g.change) >= 0
    UNION ALL
    SELECT * FROM reactions_of(ARRAY(SELECT * FROM compounds_matching(smarts))) WHERE named_group(smarts) IS NULL
$$;
CREATE FUNCTION public.reactions_of(compound_ids integer[]) RETURNS TABLE(reaction_id integer)
    LANGUAGE plpgsql STABLE STRICT ROWS 300
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
BEGIN
    RETURN QUERY SELECT DISTINCT p.reaction_id FROM unnest(compound_ids) AS compound_id
                 JOIN participants p USING (compound_id) ORDER BY 1;
END $$;
CREATE FUNCTION public.refresh_statistics(tables regclass[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    wanted regclass;
BEGIN
    FOREACH wanted IN ARRAY tables LOOP
        IF has_table_privilege(session_user, wanted, 'INSERT')
           AND (SELECT relpersistence = 'p' FROM pg_class WHERE oid = wanted) THEN
            EXECUTE format('ANALYZE %s', wanted);
        END IF;
    END LOOP;
END $$;
CREATE FUNCTION public.refuse_addition() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
DECLARE
    sealed integer;
BEGIN
    EXECUTE format('SELECT %2$I FROM %3$I.%1$I WHERE %2$I IN (SELECT DISTINCT %2$I FROM added) LIMIT 1',
                   TG_ARGV[0], TG_ARGV[1], TG_TABLE_SCHEMA) INTO sealed;
    IF sealed IS NOT NULL THEN
        RAISE EXCEPTION '% % is sealed: nothing can be added to %', TG_ARGV[1], sealed, TG_TABLE_NAME
            USING ERRCODE = 'integrity_constraint_violation';
    END IF;
    RETURN NULL;
END $_$;
CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% is sealed: % is not allowed', TG_TABLE_NAME, TG_OP
        USING ERRCODE = 'integrity_constraint_violation';
END $$;
CREATE FUNCTION public.refuse_retired_in_force() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NEW.run_id IN (SELECT run_id FROM promoted_runs JOIN retirements USING (run_id)) THEN
        RAISE EXCEPTION 'run % is %', NEW.run_id, TG_ARGV[0] USING ERRCODE = 'integrity_constraint_violation';
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.refuse_unless_retired() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    sealed integer;
BEGIN
    EXECUTE format('SELECT run_id FROM removed WHERE run_id NOT IN (SELECT run_id FROM %I.retirements) LIMIT 1',
                   TG_TABLE_SCHEMA) INTO sealed;
    IF sealed IS NOT NULL THEN
        RAISE EXCEPTION 'run % is sealed: DELETE is not allowed', sealed USING ERRCODE = 'integrity_constraint_violation';
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.search_smarts(smarts text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT
    AS $_$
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
END $_$;
CREATE FUNCTION public.search_pattern(smarts text) RETURNS public.qmol
    LANGUAGE sql STABLE STRICT
    RETURN public.qmol_from_smarts((public.search_smarts(smarts))::cstring);
CREATE FUNCTION public.smiles_bonds(tokens text[]) RETURNS TABLE(atom integer, neighbour integer, symbol_at integer)
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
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
END $_$;
CREATE FUNCTION public.species_energy(dg double precision, tds double precision, cp double precision, protons double precision, charge double precision, magnesiums double precision, ph double precision, ionic_strength double precision, pmg double precision, t double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((((dg + (tds * public.entropy_factor(t))) + ((cp / (1000)::double precision) * ((t - (298.15)::double precision) - (t * ln((t / (298.15)::double precision)))))) + ((((0.008314462618)::double precision * t) * ln((10)::double precision)) * ((protons * ph) + (magnesiums * pmg)))) - (magnesiums * ((- (455.3)::double precision) + (((- (467)::double precision) - (- (455.3)::double precision)) * public.entropy_factor(t))))) - ((((t * ((0.00920483)::double precision + (t * ((t * (0.0000000495199)::double precision) - (0.00001284668)::double precision)))) * sqrt(ionic_strength)) / ((1)::double precision + ((1.6)::double precision * sqrt(ionic_strength)))) * (((charge * charge) - protons) - ((4)::double precision * magnesiums))));
CREATE FUNCTION public.status_with(status text, note text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((status = 'ok'::text) AND (note IS NOT NULL)) THEN 'extrapolated'::text ELSE status END;
CREATE AGGREGATE public.legendre(dg double precision, protons integer, charge integer, magnesiums integer, ph double precision, ionic_strength double precision, pmg double precision, temperature double precision) (
    SFUNC = public.legendre_step,
    STYPE = double precision,
    INITCOND = 'Infinity',
    PARALLEL = safe
);
CREATE AGGREGATE public.pooled_energy(energy double precision, temperature double precision) (
    SFUNC = public.pooling_step,
    STYPE = double precision,
    INITCOND = 'Infinity',
    PARALLEL = safe
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.compound_records (
    source_id integer NOT NULL,
    place text NOT NULL,
    compound_id integer NOT NULL,
    submitted text,
    conflict text
);
CREATE TABLE public.compounds (
    compound_id integer NOT NULL,
    key text NOT NULL,
    energy_key text NOT NULL,
    name text NOT NULL,
    smiles text,
    inchikey text,
    elements jsonb,
    protons integer,
    charge integer,
    mol public.mol GENERATED ALWAYS AS (public.mol_from_smiles((smiles)::cstring)) STORED,
    fp public.bfp GENERATED ALWAYS AS (public.morganbv_fp(public.mol_from_smiles((smiles)::cstring))) STORED
);
ALTER TABLE ONLY public.compounds ALTER COLUMN mol SET STATISTICS 0;
ALTER TABLE ONLY public.compounds ALTER COLUMN fp SET STATISTICS 0;
CREATE TABLE public.sources (
    source_id integer NOT NULL,
    name text NOT NULL,
    path text,
    version text NOT NULL,
    sha256 text NOT NULL,
    licence text NOT NULL,
    citation text NOT NULL,
    records integer NOT NULL,
    stored integer NOT NULL,
    rejected integer NOT NULL,
    loaded_at timestamp with time zone DEFAULT now() NOT NULL,
    withdrawn_at timestamp with time zone,
    active boolean NOT NULL,
    reader_version integer NOT NULL
);
CREATE VIEW public.alias_conflicts AS
 SELECT s.name AS source,
    r.place,
    r.compound_id,
    c.name AS compound,
    r.submitted,
    r.conflict
   FROM ((public.compound_records r
     JOIN public.sources s USING (source_id))
     JOIN public.compounds c USING (compound_id))
  WHERE (s.active AND (r.conflict IS NOT NULL));
CREATE TABLE public.binding_constants (
    source_id integer NOT NULL,
    compound_id integer NOT NULL,
    protons integer NOT NULL,
    magnesiums integer NOT NULL,
    log_k double precision,
    evidence text NOT NULL,
    reference text,
    CONSTRAINT binding_constants_evidence CHECK ((evidence = ANY (ARRAY['measured'::text, 'compiled'::text, 'imported'::text])))
);
CREATE TABLE public.comparisons (
    run_id integer NOT NULL,
    model text NOT NULL,
    protocol text NOT NULL,
    subset text NOT NULL,
    versus_run_id integer NOT NULL,
    mae_difference double precision NOT NULL,
    difference_low double precision NOT NULL,
    difference_high double precision NOT NULL,
    edition integer NOT NULL
);
CREATE TABLE public.compound_groups (
    name text NOT NULL,
    compound_id integer NOT NULL,
    groups integer NOT NULL
);
CREATE TABLE public.compound_names (
    name text NOT NULL,
    folded text NOT NULL,
    rank integer NOT NULL,
    compound_id integer NOT NULL,
    source_id integer NOT NULL
);
CREATE TABLE public.compound_xrefs (
    namespace text NOT NULL,
    accession text NOT NULL,
    source_id integer NOT NULL,
    compound_id integer NOT NULL
);
CREATE TABLE public.promotions (
    promotion_id integer NOT NULL,
    model text NOT NULL,
    run_id integer NOT NULL,
    reason text NOT NULL,
    promoted_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW public.promoted_runs AS
 SELECT DISTINCT ON (model) model,
    run_id,
    reason,
    promoted_at
   FROM public.promotions
  ORDER BY model, promotion_id DESC;
CREATE TABLE public.residual_records (
    run_id integer NOT NULL,
    observation_id integer NOT NULL,
    quantity text NOT NULL,
    measured double precision NOT NULL,
    fitted double precision NOT NULL,
    expected_sd double precision NOT NULL,
    overruled boolean NOT NULL
);
CREATE VIEW public.residuals AS
 SELECT r.run_id,
    r.observation_id,
    o.reaction_id,
    o.equation,
    r.quantity,
    r.measured,
    r.fitted,
    (r.fitted - r.measured) AS residual,
    r.expected_sd,
    r.overruled,
    o.ph,
    o.ionic_strength,
    o.pmg,
    o.temperature,
    o.reference,
    s.name AS source,
    s.path,
    o.place
   FROM ((public.residual_records r
     JOIN public.observation_records o USING (observation_id))
     JOIN public.sources s USING (source_id));
CREATE VIEW public.conflicts AS
 SELECT run_id,
    observation_id,
    reaction_id,
    equation,
    quantity,
    measured,
    fitted,
    residual,
    expected_sd,
    overruled,
    ph,
    ionic_strength,
    pmg,
    temperature,
    reference,
    source,
    path,
    place
   FROM public.residuals
  WHERE (overruled AND (run_id = ( SELECT promoted_runs.run_id
           FROM public.promoted_runs
          WHERE (promoted_runs.model = 'gp'::text))));
CREATE TABLE public.scores (
    run_id integer NOT NULL,
    model text NOT NULL,
    protocol text NOT NULL,
    subset text NOT NULL,
    n integer NOT NULL,
    mae double precision NOT NULL,
    median_ae double precision NOT NULL,
    rmse double precision NOT NULL,
    pearson_r double precision,
    spearman_r double precision,
    r2 double precision,
    coverage_95 double precision,
    mae_low double precision NOT NULL,
    mae_high double precision NOT NULL,
    edition integer NOT NULL,
    coverage_50 double precision,
    coverage_80 double precision
);
CREATE VIEW public.evaluations AS
 SELECT s.run_id,
    s.model,
    s.protocol,
    s.subset,
    s.n,
    s.mae,
    s.median_ae,
    s.rmse,
    s.pearson_r,
    s.spearman_r,
    s.r2,
    s.coverage_95,
    s.mae_low,
    s.mae_high,
    c.versus_run_id,
    c.mae_difference,
    c.difference_low,
    c.difference_high,
    s.coverage_50,
    s.coverage_80
   FROM (( SELECT DISTINCT ON (scores.run_id, scores.model, scores.protocol, scores.subset) scores.run_id,
            scores.model,
            scores.protocol,
            scores.subset,
            scores.n,
            scores.mae,
            scores.median_ae,
            scores.rmse,
            scores.pearson_r,
            scores.spearman_r,
            scores.r2,
            scores.coverage_95,
            scores.mae_low,
            scores.mae_high,
            scores.edition,
            scores.coverage_50,
            scores.coverage_80
           FROM public.scores
          ORDER BY scores.run_id, scores.model, scores.protocol, scores.subset, scores.edition DESC) s
     LEFT JOIN LATERAL ( SELECT c_1.run_id,
            c_1.model,
            c_1.protocol,
            c_1.subset,
            c_1.versus_run_id,
            c_1.mae_difference,
            c_1.difference_low,
            c_1.difference_high,
            c_1.edition
           FROM public.comparisons c_1
          WHERE ((c_1.run_id = s.run_id) AND (c_1.model = s.model) AND (c_1.protocol = s.protocol) AND (c_1.subset = s.subset))
          ORDER BY c_1.edition DESC, c_1.versus_run_id DESC
         LIMIT 1) c ON (true));
CREATE TABLE public.fit_features (
    fit_id integer NOT NULL,
    feature text NOT NULL,
    weight_kj_mol double precision NOT NULL
);
CREATE VIEW public.feature_weights AS
 SELECT runs.run_id,
    runs.model,
    f.feature,
    f.weight_kj_mol
   FROM (public.runs
     JOIN public.fit_features f USING (fit_id));
CREATE TABLE public.fingerprints (
    feature_set text NOT NULL,
    compound_id integer NOT NULL,
    features bigint[] NOT NULL,
    counts double precision[] NOT NULL
);
CREATE TABLE public.fit_arrays (
    fit_id integer NOT NULL,
    name text NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.fit_constants (
    fit_id integer NOT NULL,
    constant_id bigint NOT NULL,
    correction_kj_mol double precision NOT NULL
);
CREATE TABLE public.fits (
    fit_id integer NOT NULL,
    checksum text NOT NULL,
    summary jsonb NOT NULL
);
CREATE TABLE public.former_names (
    compound_id integer NOT NULL,
    last_source_id integer NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.former_structures (
    compound_id integer NOT NULL,
    last_source_id integer NOT NULL,
    energy_key text NOT NULL,
    smiles text,
    inchikey text,
    elements jsonb,
    protons integer,
    charge integer
);
CREATE TABLE public.functional_groups (
    name text NOT NULL,
    smarts text NOT NULL
);
CREATE TABLE public.gate_decisions (
    run_id integer NOT NULL,
    versus_run_id integer NOT NULL,
    passed boolean NOT NULL,
    reason text NOT NULL,
    decided_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.participants (
    reaction_id integer NOT NULL,
    compound_id integer NOT NULL,
    coefficient double precision NOT NULL
);
CREATE VIEW public.observations AS
 SELECT o.observation_id,
    o.source_id,
    o.place,
    o.reaction_id,
    o.scale,
    o.equation,
    o.kind,
    o.dg_prime_kj_mol,
    o.k_prime,
    o.printed_k_prime,
    o.e_prime_mv,
    o.species_dg_kj_mol,
    o.species_charge,
    o.ph,
    o.ionic_strength,
    o.pmg,
    o.temperature,
    o.ec,
    o.enzyme,
    o.method,
    o.grade,
    o.reference,
    o.url,
    o.note,
    o.estimates,
    o.unusable,
    o.total_co2,
    o.dh_prime_kj_mol,
    o.ds_j_mol_k,
    o.sd_kj_mol,
    s.name AS source,
        CASE
            WHEN (o.unusable IS NOT NULL) THEN o.unusable
            WHEN ((s.name = 'noor'::text) AND (EXISTS ( SELECT
               FROM public.sources later
              WHERE (later.active AND (later.name =
                    CASE o.kind
                        WHEN 'equilibrium'::text THEN 'tecrdb'::text
                        WHEN 'formation'::text THEN 'noor-formation'::text
                        ELSE 'noor-redox'::text
                    END))))) THEN 'the table that it was made from is loaded'::text
            WHEN ((s.name = 'du-formation'::text) AND (EXISTS ( SELECT
               FROM (((((public.participants own
                 JOIN public.compounds c USING (compound_id))
                 JOIN public.compounds same ON ((same.energy_key = c.energy_key)))
                 JOIN public.participants p ON ((p.compound_id = same.compound_id)))
                 JOIN public.observation_records other ON (((other.reaction_id = p.reaction_id) AND (other.kind = 'formation'::text))))
                 JOIN public.sources os ON ((os.source_id = other.source_id)))
              WHERE ((own.reaction_id = o.reaction_id) AND os.active AND (os.name = ANY (ARRAY['noor'::text, 'noor-formation'::text])))))) THEN 'Noor''s formation energies have this compound'::text
            WHEN ((s.name = 'du-entropies'::text) AND (EXISTS ( SELECT
               FROM (public.observation_records other
                 JOIN public.sources os USING (source_id))
              WHERE ((other.reaction_id = o.reaction_id) AND (other.species_charge = o.species_charge) AND os.active AND (os.name = ANY (ARRAY['textbook-entropies'::text, 'crc-ions'::text])))))) THEN 'the primary table has this species'::text
            WHEN ((s.name = 'du-equilibria'::text) AND (EXISTS ( SELECT
               FROM (public.observation_records other
                 JOIN public.sources os USING (source_id))
              WHERE ((other.reaction_id = o.reaction_id) AND (other.reference = o.reference) AND os.active AND (os.name = 'tecrdb'::text))))) THEN 'TECRDB has this paper''s values for the reaction'::text
            WHEN ((s.name = 'summaries'::text) AND (o.method IN ( SELECT ('summary of '::text || sources.name)
               FROM public.sources))) THEN 'the table that it was made from was loaded'::text
            WHEN ((s.name = 'measurements'::text) AND (EXISTS ( SELECT
               FROM (public.observation_records other
                 JOIN public.sources os USING (source_id))
              WHERE ((other.reaction_id = o.reaction_id) AND os.active AND (other.unusable IS NULL) AND ((os.name <> 'measurements'::text) OR (other.source_id < o.source_id)) AND public.is_same_measurement(o.*, other.*))))) THEN 'another source holds the same measurement'::text
            ELSE NULL::text
        END AS excluded
   FROM (public.observation_records o
     JOIN public.sources s USING (source_id))
  WHERE s.active;
CREATE TABLE public.species (
    species_set_id integer NOT NULL,
    compound_id integer NOT NULL,
    protons integer NOT NULL,
    magnesiums integer NOT NULL,
    charge integer NOT NULL,
    dg_kj_mol double precision NOT NULL,
    log_k double precision,
    source text,
    reference text,
    tds_kj_mol double precision NOT NULL,
    cp_j_mol_k double precision NOT NULL,
    constant_id bigint,
    constant_sd_kj_mol double precision
);
CREATE VIEW public.pkas AS
 WITH used AS NOT MATERIALIZED (
         SELECT species.species_set_id,
            species.compound_id,
            species.protons,
            species.magnesiums,
            species.charge,
            species.dg_kj_mol,
            species.log_k,
            species.source,
            species.reference,
            species.tds_kj_mol,
            species.cp_j_mol_k,
            species.constant_id,
            species.constant_sd_kj_mol
           FROM public.species
          WHERE (species.species_set_id = ( SELECT runs.species_set_id
                   FROM (public.promoted_runs p
                     JOIN public.runs USING (run_id))
                  WHERE (p.model = 'gp'::text)))
        )
 SELECT s.compound_id,
    c.name AS compound,
    s.log_k AS pka,
    s.charge,
    s.source,
    s.reference,
    true AS used,
    (s.log_k - (COALESCE(f.correction_kj_mol, (0)::double precision) / (5.70800950243)::double precision)) AS fitted_pka
   FROM ((used s
     JOIN public.compounds c USING (compound_id))
     LEFT JOIN public.fit_constants f ON (((f.constant_id = s.constant_id) AND (f.fit_id = ( SELECT runs.fit_id
           FROM (public.promoted_runs p
             JOIN public.runs USING (run_id))
          WHERE (p.model = 'gp'::text))))))
  WHERE ((s.magnesiums = 0) AND (s.log_k IS NOT NULL))
UNION ALL
 SELECT b.compound_id,
    c.name AS compound,
    b.log_k AS pka,
    ((b.protons - c.protons) + c.charge) AS charge,
    b.evidence AS source,
    b.reference,
    false AS used,
    NULL::double precision AS fitted_pka
   FROM ((public.binding_constants b
     JOIN public.compounds c USING (compound_id))
     JOIN public.sources USING (source_id))
  WHERE (sources.active AND (b.magnesiums = 0) AND (b.log_k IS NOT NULL) AND (NOT (EXISTS ( SELECT
           FROM used
          WHERE (used.compound_id = b.compound_id)))));
CREATE VIEW public.predictions AS
 SELECT prediction_history.reaction_id,
    prediction_history.reaction,
    prediction_history.dg_prime_kj_mol,
    prediction_history.sd_kj_mol,
    prediction_history.e_prime_mv,
    prediction_history.status,
    prediction_history.detail,
    promoted.model,
    prediction_history.run_id,
    prediction_history.ph,
    prediction_history.ionic_strength,
    prediction_history.pmg,
    prediction_history.temperature
   FROM (public.prediction_history
     JOIN public.promoted_runs promoted USING (run_id));
CREATE TABLE public.qc_energies (
    calculation_id integer NOT NULL,
    method text NOT NULL,
    compound_id integer NOT NULL,
    source_id integer,
    smiles text,
    energy_kj_mol double precision,
    geometry text,
    program text,
    cpu_s double precision,
    failure text
);
CREATE TABLE public.qc_methods (
    method text NOT NULL,
    settings jsonb NOT NULL
);
CREATE VIEW public.reaction_accessions AS
 SELECT namespace,
    accession,
    reaction_id,
    scale,
    name,
    ec,
    equation,
    status,
    reason,
    source_id
   FROM public.accessions_in(public.active_source_ids()) accessions_in(namespace, accession, reaction_id, scale, name, ec, equation, status, reason, source_id);
CREATE TABLE public.reaction_groups (
    name text NOT NULL,
    reaction_id integer NOT NULL,
    change double precision NOT NULL
);
CREATE TABLE public.reaction_records (
    source_id integer NOT NULL,
    place text NOT NULL,
    reaction_id integer NOT NULL,
    scale double precision NOT NULL,
    namespace text,
    accession text,
    name text,
    ec text,
    equation text NOT NULL
);
CREATE VIEW public.reaction_xrefs AS
 SELECT namespace,
    accession,
    reaction_id,
    scale,
    name,
    ec,
    equation,
    source_id
   FROM public.reaction_accessions
  WHERE (reaction_id IS NOT NULL);
CREATE TABLE public.redox_pairs (
    reaction_id integer NOT NULL,
    source_id integer NOT NULL,
    oxidized_id integer NOT NULL,
    reduced_id integer NOT NULL,
    category text NOT NULL,
    seed_id integer NOT NULL,
    rule text NOT NULL,
    CONSTRAINT redox_pairs_category CHECK ((category = ANY (ARRAY['alcohol'::text, 'amine'::text])))
);
CREATE TABLE public.redox_records (
    run_id integer NOT NULL,
    reaction_id integer NOT NULL,
    e_prime_m_mv double precision NOT NULL,
    sd_mv double precision NOT NULL,
    baseline text NOT NULL
);
CREATE VIEW public.redox_potentials AS
 SELECT r.reaction_id,
    p.oxidized_id,
    p.reduced_id,
    p.category,
    r.e_prime_m_mv,
    r.sd_mv,
    runs.model,
    r.run_id,
    r.baseline,
    p.seed_id,
    p.rule
   FROM ((public.runs
     JOIN public.redox_records r USING (run_id))
     JOIN public.redox_pairs p USING (reaction_id))
  WHERE ((runs.run_id = ( SELECT promoted_runs.run_id
           FROM public.promoted_runs
          WHERE (promoted_runs.model = 'redox'::text))) AND (p.source_id = ANY (runs.source_ids)) AND (NOT (EXISTS ( SELECT
           FROM public.redox_pairs earlier
          WHERE ((earlier.reaction_id = p.reaction_id) AND (earlier.source_id < p.source_id) AND (earlier.source_id = ANY (runs.source_ids)))))));
CREATE TABLE public.rejections (
    source_id integer NOT NULL,
    place text NOT NULL,
    text text NOT NULL,
    status text NOT NULL,
    reason text NOT NULL,
    namespace text,
    accession text
);
CREATE TABLE public.retirements (
    run_id integer NOT NULL,
    retired_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.statistic_records (
    run_id integer NOT NULL,
    statistic text NOT NULL,
    value double precision NOT NULL,
    edition integer NOT NULL
);
CREATE VIEW public.run_statistics AS
 SELECT DISTINCT ON (run_id, statistic) run_id,
    statistic,
    value
   FROM public.statistic_records
  ORDER BY run_id, statistic, edition DESC;
CREATE VIEW public.source_predictions AS
 SELECT x.namespace,
    x.accession,
    x.reaction_id,
    x.equation AS reaction,
    (x.scale * p.dg_prime_kj_mol) AS dg_prime_kj_mol,
    (abs(x.scale) * p.sd_kj_mol) AS sd_kj_mol,
    public.potential_mv(p.dg_prime_kj_mol, p.electrons) AS e_prime_mv,
    COALESCE(p.status, x.status) AS status,
    COALESCE(p.detail, x.reason) AS detail,
    runs.model,
    runs.run_id
   FROM (((public.promoted_runs
     JOIN public.runs USING (run_id))
     CROSS JOIN LATERAL public.accessions_in(runs.source_ids) x(namespace, accession, reaction_id, scale, name, ec, equation, status, reason, source_id))
     LEFT JOIN public.prediction_records p ON (((p.run_id = runs.run_id) AND (p.reaction_id = x.reaction_id))))
  WHERE (runs.species_set_id IS NOT NULL);
CREATE TABLE public.species_sets (
    species_set_id integer NOT NULL,
    checksum text NOT NULL,
    policy text NOT NULL,
    pka_run_id integer
);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.comparisons
    ADD CONSTRAINT comparisons_pkey PRIMARY KEY (run_id, model, protocol, subset, versus_run_id, edition);
ALTER TABLE ONLY public.compound_groups
    ADD CONSTRAINT compound_groups_pkey PRIMARY KEY (name, compound_id);
ALTER TABLE ONLY public.compound_xrefs
    ADD CONSTRAINT compound_xrefs_pkey PRIMARY KEY (namespace, accession, source_id);
ALTER TABLE ONLY public.compounds
    ADD CONSTRAINT compounds_key_key UNIQUE (key);
ALTER TABLE ONLY public.compounds
    ADD CONSTRAINT compounds_pkey PRIMARY KEY (compound_id);
ALTER TABLE ONLY public.fingerprints
    ADD CONSTRAINT fingerprints_pkey PRIMARY KEY (feature_set, compound_id);
ALTER TABLE ONLY public.fit_arrays
    ADD CONSTRAINT fit_arrays_pkey PRIMARY KEY (fit_id, name);
ALTER TABLE ONLY public.fit_constants
    ADD CONSTRAINT fit_constants_pkey PRIMARY KEY (fit_id, constant_id);
ALTER TABLE ONLY public.fit_features
    ADD CONSTRAINT fit_features_pkey PRIMARY KEY (fit_id, feature);
ALTER TABLE ONLY public.fits
    ADD CONSTRAINT fits_checksum_key UNIQUE (checksum);
ALTER TABLE ONLY public.fits
    ADD CONSTRAINT fits_pkey PRIMARY KEY (fit_id);
ALTER TABLE ONLY public.former_names
    ADD CONSTRAINT former_names_pkey PRIMARY KEY (compound_id, last_source_id);
ALTER TABLE ONLY public.former_structures
    ADD CONSTRAINT former_structures_pkey PRIMARY KEY (compound_id, last_source_id);
ALTER TABLE ONLY public.functional_groups
    ADD CONSTRAINT functional_groups_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.gate_decisions
    ADD CONSTRAINT gate_decisions_pkey PRIMARY KEY (run_id, versus_run_id);
ALTER TABLE ONLY public.observation_records
    ADD CONSTRAINT observation_records_pkey PRIMARY KEY (observation_id);
ALTER TABLE ONLY public.participants
    ADD CONSTRAINT participants_pkey PRIMARY KEY (reaction_id, compound_id);
ALTER TABLE ONLY public.prediction_records
    ADD CONSTRAINT prediction_records_pkey PRIMARY KEY (run_id, reaction_id);
ALTER TABLE ONLY public.promotions
    ADD CONSTRAINT promotions_pkey PRIMARY KEY (promotion_id);
ALTER TABLE ONLY public.qc_energies
    ADD CONSTRAINT qc_energies_pkey PRIMARY KEY (calculation_id);
ALTER TABLE ONLY public.qc_methods
    ADD CONSTRAINT qc_methods_pkey PRIMARY KEY (method);
ALTER TABLE ONLY public.qc_methods
    ADD CONSTRAINT qc_methods_settings_key UNIQUE (settings);
ALTER TABLE ONLY public.reaction_groups
    ADD CONSTRAINT reaction_groups_pkey PRIMARY KEY (name, reaction_id);
ALTER TABLE ONLY public.reactions
    ADD CONSTRAINT reactions_key_key UNIQUE (key);
ALTER TABLE ONLY public.reactions
    ADD CONSTRAINT reactions_pkey PRIMARY KEY (reaction_id);
ALTER TABLE ONLY public.redox_pairs
    ADD CONSTRAINT redox_pairs_pkey PRIMARY KEY (reaction_id, source_id);
ALTER TABLE ONLY public.redox_records
    ADD CONSTRAINT redox_records_pkey PRIMARY KEY (run_id, reaction_id);
ALTER TABLE ONLY public.residual_records
    ADD CONSTRAINT residual_records_pkey PRIMARY KEY (run_id, observation_id, quantity);
ALTER TABLE ONLY public.retirements
    ADD CONSTRAINT retirements_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.scores
    ADD CONSTRAINT scores_pkey PRIMARY KEY (run_id, model, protocol, subset, edition);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (source_id);
ALTER TABLE ONLY public.species
    ADD CONSTRAINT species_pkey PRIMARY KEY (species_set_id, compound_id, protons, magnesiums);
ALTER TABLE ONLY public.species_sets
    ADD CONSTRAINT species_sets_checksum_key UNIQUE (checksum);
ALTER TABLE ONLY public.species_sets
    ADD CONSTRAINT species_sets_pkey PRIMARY KEY (species_set_id);
ALTER TABLE ONLY public.statistic_records
    ADD CONSTRAINT statistic_records_pkey PRIMARY KEY (run_id, statistic, edition);
CREATE INDEX binding_constants_compound_id_idx ON public.binding_constants USING btree (compound_id);
CREATE INDEX compound_names_compound_id_idx ON public.compound_names USING btree (compound_id);
CREATE INDEX compound_names_folded_idx ON public.compound_names USING hash (folded);
CREATE INDEX compound_records_compound_id_idx ON public.compound_records USING btree (compound_id);
CREATE INDEX compound_xrefs_compound_id_idx ON public.compound_xrefs USING btree (compound_id);
CREATE INDEX compounds_energy_key_idx ON public.compounds USING btree (energy_key);
CREATE INDEX compounds_fp_idx ON public.compounds USING gist (fp);
CREATE INDEX compounds_inchikey_idx ON public.compounds USING btree (inchikey);
CREATE INDEX compounds_mol_idx ON public.compounds USING gist (mol);
CREATE INDEX observation_records_reaction_id_idx ON public.observation_records USING btree (reaction_id);
CREATE INDEX observation_records_source_id_idx ON public.observation_records USING btree (source_id);
CREATE INDEX participants_compound_id_idx ON public.participants USING btree (compound_id) INCLUDE (reaction_id);
CREATE INDEX promotions_model_promotion_id_idx ON public.promotions USING btree (model, promotion_id);
CREATE INDEX qc_energies_compound_id_idx ON public.qc_energies USING btree (compound_id);
CREATE UNIQUE INDEX qc_energies_method_smiles_idx ON public.qc_energies USING btree (method, smiles) WHERE ((source_id IS NULL) AND (failure IS NULL));
CREATE INDEX reaction_records_accession_idx ON public.reaction_records USING btree (accession);
CREATE INDEX reaction_records_reaction_id_idx ON public.reaction_records USING btree (reaction_id);
CREATE INDEX redox_pairs_oxidized_id_idx ON public.redox_pairs USING btree (oxidized_id);
CREATE INDEX rejections_accession_idx ON public.rejections USING btree (accession);
CREATE INDEX rejections_source_id_idx ON public.rejections USING btree (source_id);
CREATE TRIGGER closed AFTER INSERT ON public.fit_arrays REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_addition('fits', 'fit_id');
CREATE TRIGGER closed AFTER INSERT ON public.fit_constants REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_addition('fits', 'fit_id');
CREATE TRIGGER closed AFTER INSERT ON public.fit_features REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_addition('fits', 'fit_id');
CREATE TRIGGER closed AFTER INSERT ON public.prediction_records REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_addition('runs', 'run_id');
CREATE TRIGGER closed AFTER INSERT ON public.redox_records REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_addition('runs', 'run_id');
CREATE TRIGGER closed AFTER INSERT ON public.residual_records REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_addition('runs', 'run_id');
CREATE TRIGGER closed AFTER INSERT ON public.species REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_addition('species_sets', 'species_set_id');
CREATE TRIGGER in_force AFTER INSERT ON public.promotions FOR EACH ROW EXECUTE FUNCTION public.refuse_retired_in_force('retired, and cannot be promoted');
CREATE TRIGGER in_force AFTER INSERT ON public.retirements FOR EACH ROW EXECUTE FUNCTION public.refuse_retired_in_force('promoted, and cannot be retired');
CREATE TRIGGER kept AFTER DELETE ON public.prediction_records REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_retired();
CREATE TRIGGER kept AFTER DELETE ON public.redox_records REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_retired();
CREATE TRIGGER kept AFTER DELETE ON public.residual_records REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_retired();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.comparisons FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.fingerprints FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.fit_arrays FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.fit_constants FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.fit_features FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.fits FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.former_names FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.former_structures FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.gate_decisions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.observation_records FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.participants FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE UPDATE OR TRUNCATE ON public.prediction_records FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.promotions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.reactions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.redox_pairs FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE UPDATE OR TRUNCATE ON public.redox_records FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE UPDATE OR TRUNCATE ON public.residual_records FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.retirements FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.runs FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.scores FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.species FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.species_sets FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER sealed BEFORE DELETE OR UPDATE OR TRUNCATE ON public.statistic_records FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
ALTER TABLE ONLY public.binding_constants
    ADD CONSTRAINT binding_constants_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.binding_constants
    ADD CONSTRAINT binding_constants_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.comparisons
    ADD CONSTRAINT comparisons_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id);
ALTER TABLE ONLY public.compound_groups
    ADD CONSTRAINT compound_groups_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.compound_names
    ADD CONSTRAINT compound_names_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.compound_names
    ADD CONSTRAINT compound_names_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.compound_records
    ADD CONSTRAINT compound_records_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.compound_records
    ADD CONSTRAINT compound_records_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.compound_xrefs
    ADD CONSTRAINT compound_xrefs_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.compound_xrefs
    ADD CONSTRAINT compound_xrefs_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.fingerprints
    ADD CONSTRAINT fingerprints_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.fit_arrays
    ADD CONSTRAINT fit_arrays_fit_id_fkey FOREIGN KEY (fit_id) REFERENCES public.fits(fit_id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.fit_constants
    ADD CONSTRAINT fit_constants_fit_id_fkey FOREIGN KEY (fit_id) REFERENCES public.fits(fit_id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.fit_features
    ADD CONSTRAINT fit_features_fit_id_fkey FOREIGN KEY (fit_id) REFERENCES public.fits(fit_id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.former_names
    ADD CONSTRAINT former_names_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.former_structures
    ADD CONSTRAINT former_structures_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.gate_decisions
    ADD CONSTRAINT gate_decisions_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id);
ALTER TABLE ONLY public.observation_records
    ADD CONSTRAINT observation_records_reaction_id_fkey FOREIGN KEY (reaction_id) REFERENCES public.reactions(reaction_id);
ALTER TABLE ONLY public.observation_records
    ADD CONSTRAINT observation_records_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.participants
    ADD CONSTRAINT participants_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.participants
    ADD CONSTRAINT participants_reaction_id_fkey FOREIGN KEY (reaction_id) REFERENCES public.reactions(reaction_id);
ALTER TABLE ONLY public.prediction_records
    ADD CONSTRAINT prediction_records_reaction_id_fkey FOREIGN KEY (reaction_id) REFERENCES public.reactions(reaction_id);
ALTER TABLE ONLY public.prediction_records
    ADD CONSTRAINT prediction_records_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.promotions
    ADD CONSTRAINT promotions_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id);
ALTER TABLE ONLY public.qc_energies
    ADD CONSTRAINT qc_energies_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.qc_energies
    ADD CONSTRAINT qc_energies_method_fkey FOREIGN KEY (method) REFERENCES public.qc_methods(method);
ALTER TABLE ONLY public.qc_energies
    ADD CONSTRAINT qc_energies_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.reaction_records
    ADD CONSTRAINT reaction_records_reaction_id_fkey FOREIGN KEY (reaction_id) REFERENCES public.reactions(reaction_id);
ALTER TABLE ONLY public.reaction_records
    ADD CONSTRAINT reaction_records_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.redox_pairs
    ADD CONSTRAINT redox_pairs_oxidized_id_fkey FOREIGN KEY (oxidized_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.redox_pairs
    ADD CONSTRAINT redox_pairs_reaction_id_fkey FOREIGN KEY (reaction_id) REFERENCES public.reactions(reaction_id);
ALTER TABLE ONLY public.redox_pairs
    ADD CONSTRAINT redox_pairs_reduced_id_fkey FOREIGN KEY (reduced_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.redox_pairs
    ADD CONSTRAINT redox_pairs_seed_id_fkey FOREIGN KEY (seed_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.redox_pairs
    ADD CONSTRAINT redox_pairs_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.redox_records
    ADD CONSTRAINT redox_records_reaction_id_fkey FOREIGN KEY (reaction_id) REFERENCES public.reactions(reaction_id);
ALTER TABLE ONLY public.redox_records
    ADD CONSTRAINT redox_records_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.rejections
    ADD CONSTRAINT rejections_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(source_id);
ALTER TABLE ONLY public.residual_records
    ADD CONSTRAINT residual_records_observation_id_fkey FOREIGN KEY (observation_id) REFERENCES public.observation_records(observation_id);
ALTER TABLE ONLY public.residual_records
    ADD CONSTRAINT residual_records_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.retirements
    ADD CONSTRAINT retirements_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id);
ALTER TABLE ONLY public.statistic_records
    ADD CONSTRAINT run_statistics_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_fit_id_fkey FOREIGN KEY (fit_id) REFERENCES public.fits(fit_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_species_set_id_fkey FOREIGN KEY (species_set_id) REFERENCES public.species_sets(species_set_id);
ALTER TABLE ONLY public.scores
    ADD CONSTRAINT scores_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(run_id);
ALTER TABLE ONLY public.species
    ADD CONSTRAINT species_compound_id_fkey FOREIGN KEY (compound_id) REFERENCES public.compounds(compound_id);
ALTER TABLE ONLY public.species
    ADD CONSTRAINT species_species_set_id_fkey FOREIGN KEY (species_set_id) REFERENCES public.species_sets(species_set_id) DEFERRABLE INITIALLY DEFERRED;
