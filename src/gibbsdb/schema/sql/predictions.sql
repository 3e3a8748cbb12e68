-- The answers of the runs, at the reference conditions and at any other.

CREATE OR REPLACE VIEW promoted_runs AS
SELECT DISTINCT ON (model) model, run_id, reason, promoted_at FROM promotions ORDER BY model, promotion_id DESC;
COMMENT ON VIEW promoted_runs IS 'The run in force for each model.';

CREATE OR REPLACE VIEW prediction_history AS
SELECT p.reaction_id, r.equation AS reaction, p.dg_prime_kj_mol, p.sd_kj_mol,
       potential_mv(p.dg_prime_kj_mol, p.electrons) AS e_prime_mv, p.status, p.detail, runs.model, p.run_id,
       {{ph}}::float8 AS ph, {{ionic_strength}}::float8 AS ionic_strength, {{pmg}}::float8 AS pmg,
       {{temperature}}::float8 AS temperature
FROM prediction_records p JOIN runs USING (run_id) LEFT JOIN reactions r USING (reaction_id);
COMMENT ON VIEW prediction_history IS 'The predictions of every run, at the reference conditions.';
COMMENT ON COLUMN prediction_history.reaction IS 'The equation, in the direction and scale that the values refer to.';
COMMENT ON COLUMN prediction_history.e_prime_mv IS 'Reduction potential E′° of a half reaction, in mV.';
COMMENT ON COLUMN prediction_history.ph IS 'pH.';
COMMENT ON COLUMN prediction_history.ionic_strength IS 'Ionic strength in M.';
COMMENT ON COLUMN prediction_history.pmg IS '−log10 of free Mg²⁺ in M.';
COMMENT ON COLUMN prediction_history.temperature IS 'Temperature in K.';

CREATE OR REPLACE VIEW predictions AS
SELECT reaction_id, reaction, dg_prime_kj_mol, sd_kj_mol, e_prime_mv, status, detail, promoted.model, run_id,
       ph, ionic_strength, pmg, temperature
FROM prediction_history JOIN promoted_runs promoted USING (run_id);
COMMENT ON VIEW predictions IS 'The predictions of the promoted run of each model, at the reference conditions.';

CREATE OR REPLACE VIEW source_predictions AS
SELECT x.namespace, x.accession, x.reaction_id, x.equation AS reaction,
       x.scale * p.dg_prime_kj_mol AS dg_prime_kj_mol, abs(x.scale) * p.sd_kj_mol AS sd_kj_mol,
       potential_mv(p.dg_prime_kj_mol, p.electrons) AS e_prime_mv, coalesce(p.status, x.status) AS status,
       coalesce(p.detail, x.reason) AS detail, runs.model, runs.run_id
FROM promoted_runs JOIN runs USING (run_id) CROSS JOIN accessions_in(runs.source_ids) x
LEFT JOIN prediction_records p ON p.run_id = runs.run_id AND p.reaction_id = x.reaction_id
WHERE runs.species_set_id IS NOT NULL;
COMMENT ON VIEW source_predictions IS
    'A prediction or a reason for every reaction id that a promoted run knows, in the direction and scale that its source wrote.';
COMMENT ON COLUMN source_predictions.namespace IS 'Who issued the id: kegg, bigg or user.';
COMMENT ON COLUMN source_predictions.accession IS 'The id.';
COMMENT ON COLUMN source_predictions.e_prime_mv IS 'Reduction potential E′° of a half reaction, in mV.';
COMMENT ON COLUMN source_predictions.reaction IS 'The equation in the direction and scale that its source wrote.';

CREATE OR REPLACE VIEW redox_potentials AS
SELECT r.reaction_id, p.oxidized_id, p.reduced_id, p.category, r.e_prime_m_mv, r.sd_mv, runs.model, r.run_id,
       r.baseline, p.seed_id, p.rule
FROM runs JOIN redox_records r USING (run_id) JOIN redox_pairs p USING (reaction_id)
WHERE run_id = (SELECT run_id FROM promoted_runs WHERE model = 'redox') AND p.source_id = ANY (runs.source_ids)
  AND NOT EXISTS (SELECT FROM redox_pairs earlier WHERE earlier.reaction_id = p.reaction_id
                  AND earlier.source_id < p.source_id AND earlier.source_id = ANY (runs.source_ids));
COMMENT ON VIEW redox_potentials IS 'The reduction potential of each reaction of the network, from the promoted run.';

CREATE OR REPLACE VIEW pkas AS
WITH used AS NOT MATERIALIZED (
    SELECT * FROM species WHERE species_set_id = (
        SELECT species_set_id FROM promoted_runs p JOIN runs USING (run_id) WHERE p.model = 'gp')
)
SELECT s.compound_id, c.name AS compound, s.log_k AS pka, s.charge, s.source, s.reference, true AS used
FROM used s JOIN compounds c USING (compound_id) WHERE s.magnesiums = 0 AND s.log_k IS NOT NULL
UNION ALL
SELECT b.compound_id, c.name, b.log_k, b.protons - c.protons + c.charge, b.evidence, b.reference, false
FROM binding_constants b JOIN compounds c USING (compound_id) JOIN sources USING (source_id)
WHERE sources.active AND b.magnesiums = 0 AND b.log_k IS NOT NULL
  AND NOT EXISTS (SELECT FROM used WHERE used.compound_id = b.compound_id);
COMMENT ON VIEW pkas IS 'Acid constants with their source.';
COMMENT ON COLUMN pkas.used IS
    'True if the promoted gp run uses it. For a compound in no stored reaction, the rows are as the sources give them.';
COMMENT ON COLUMN pkas.compound IS 'The usual name.';
COMMENT ON COLUMN pkas.pka IS 'Macroscopic pKa at zero ionic strength and 298.15 K.';
COMMENT ON COLUMN pkas.charge IS 'Net charge of the acid.';

CREATE OR REPLACE VIEW evaluations AS
SELECT s.run_id, s.model, s.protocol, s.subset, s.n, s.mae, s.median_ae, s.rmse, s.pearson_r, s.spearman_r, s.r2,
       s.coverage_95, s.mae_low, s.mae_high, c.versus_run_id, c.mae_difference, c.difference_low, c.difference_high
FROM (
    SELECT DISTINCT ON (run_id, model, protocol, subset) * FROM scores
    ORDER BY run_id, model, protocol, subset, edition DESC
) s LEFT JOIN LATERAL (
    SELECT * FROM comparisons c WHERE (c.run_id, c.model, c.protocol, c.subset) = (s.run_id, s.model, s.protocol, s.subset)
    ORDER BY c.edition DESC, c.versus_run_id DESC LIMIT 1
) c ON true;
COMMENT ON VIEW evaluations IS 'The latest scores, each with its latest paired comparison if it has one.';

CREATE OR REPLACE VIEW run_statistics AS
SELECT DISTINCT ON (run_id, statistic) run_id, statistic, value FROM statistic_records
ORDER BY run_id, statistic, edition DESC;
COMMENT ON VIEW run_statistics IS 'The latest results of an evaluation that are not error statistics.';

CREATE OR REPLACE VIEW feature_weights AS
SELECT runs.run_id, runs.model, f.feature, f.weight_kj_mol FROM runs JOIN fit_features f USING (fit_id);
COMMENT ON VIEW feature_weights IS 'The features that each run selected, and their weights.';

CREATE OR REPLACE FUNCTION answering_run(model text, run integer) RETURNS runs LANGUAGE plpgsql STABLE AS $$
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

CREATE OR REPLACE FUNCTION extrapolation_note(
    fit integer, ph float8, ionic_strength float8, pmg float8, temperature float8
) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    given jsonb := jsonb_build_object('ph', ph, 'ionic_strength', ionic_strength, 'pmg', pmg, 'temperature', temperature);
BEGIN
    RETURN (
        SELECT string_agg(support ->> 'note', '; ' ORDER BY place)
        FROM fits, jsonb_array_elements(summary -> 'supported') WITH ORDINALITY AS ranges (support, place)
        WHERE fit_id = fit AND given -> (support ->> 'condition') NOT BETWEEN support -> 'low' AND support -> 'high');
END $$;
COMMENT ON FUNCTION extrapolation_note IS 'Why a fit cannot vouch for these conditions; NULL if it can.';

CREATE OR REPLACE FUNCTION status_with(status text, note text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN status = 'ok' AND note IS NOT NULL THEN 'extrapolated' ELSE status END;

CREATE OR REPLACE FUNCTION detail_with(detail text, dg_kj_mol float8, note text)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN note IS NULL OR dg_kj_mol IS NULL THEN detail ELSE coalesce(detail || '; ' || note, note) END;

CREATE OR REPLACE FUNCTION dg_prime(
    reaction_id bigint, ph float8 DEFAULT {{ph}}, ionic_strength float8 DEFAULT {{ionic_strength}},
    pmg float8 DEFAULT {{pmg}}, temperature float8 DEFAULT {{temperature}},
    model text DEFAULT 'gp', run integer DEFAULT NULL
) RETURNS prediction_history LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_variable
DECLARE
    chosen runs := answering_run(model, run);
    note text := extrapolation_note(chosen.fit_id, ph, ionic_strength, pmg, temperature);
    answer prediction_history;
BEGIN
    PERFORM check_conditions(ph, ionic_strength, pmg, temperature);
    SELECT p.reaction_id, r.equation, shifted.dg, p.sd_kj_mol, potential_mv(shifted.dg, p.electrons),
           status_with(p.status, note), detail_with(p.detail, p.dg_prime_kj_mol, note), chosen.model, p.run_id,
           ph, ionic_strength, pmg, temperature
    INTO answer
    FROM prediction_records p JOIN reactions r USING (reaction_id), LATERAL (
        SELECT p.dg_prime_kj_mol + sum(a.coefficient * (
            SELECT legendre(s.dg_kj_mol, s.protons, s.charge, s.magnesiums, ph, ionic_strength, pmg, temperature)
            FROM species s WHERE s.species_set_id = chosen.species_set_id AND s.compound_id = a.compound_id
        )) AS dg FROM participants a WHERE a.reaction_id = p.reaction_id AND p.dg_prime_kj_mol IS NOT NULL
    ) shifted
    WHERE p.run_id = chosen.run_id AND p.reaction_id = reaction_id;
    IF NOT FOUND AND reaction_id IS NOT NULL THEN
        RAISE EXCEPTION 'run % has no reaction %', chosen.run_id, reaction_id
            USING ERRCODE = 'no_data_found', HINT = 'A reaction loaded after a run enters the next: gibbsdb train';
    END IF;
    RETURN answer;
END $$;
COMMENT ON FUNCTION dg_prime IS 'The prediction row of one stored reaction at any conditions.';

CREATE OR REPLACE FUNCTION dg_prime_all(
    ph float8 DEFAULT {{ph}}, ionic_strength float8 DEFAULT {{ionic_strength}},
    pmg float8 DEFAULT {{pmg}}, temperature float8 DEFAULT {{temperature}},
    model text DEFAULT 'gp', run integer DEFAULT NULL
) RETURNS SETOF prediction_history LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan SET work_mem = '128MB' AS $$
#variable_conflict use_variable
DECLARE
    chosen runs := answering_run(model, run);
    note text := extrapolation_note(chosen.fit_id, ph, ionic_strength, pmg, temperature);
BEGIN
    PERFORM check_conditions(ph, ionic_strength, pmg, temperature);
    RETURN QUERY
    WITH compound_shifts AS MATERIALIZED (
        SELECT s.compound_id,
               legendre(s.dg_kj_mol, s.protons, s.charge, s.magnesiums, ph, ionic_strength, pmg, temperature) AS dg
        FROM species s
        WHERE s.species_set_id = chosen.species_set_id AND s.compound_id IN (SELECT a.compound_id FROM participants a)
        GROUP BY s.compound_id
    ), shifts AS MATERIALIZED (
        SELECT a.reaction_id, sum(a.coefficient * c.dg) AS dg
        FROM participants a JOIN compound_shifts c USING (compound_id) GROUP BY a.reaction_id
    )
    SELECT p.reaction_id, r.equation, p.dg_prime_kj_mol + shifts.dg, p.sd_kj_mol,
           potential_mv(p.dg_prime_kj_mol + shifts.dg, p.electrons), status_with(p.status, note),
           detail_with(p.detail, p.dg_prime_kj_mol, note), chosen.model, p.run_id, ph, ionic_strength, pmg, temperature
    FROM prediction_records p JOIN reactions r USING (reaction_id) LEFT JOIN shifts USING (reaction_id)
    WHERE p.run_id = chosen.run_id;
END $$;
COMMENT ON FUNCTION dg_prime_all IS 'The prediction rows of all stored reactions at any conditions.';
