-- Alberty's Legendre transform. Python has no copy of it.
-- A name in double braces is a constant of chem/conditions.py.

CREATE OR REPLACE FUNCTION legendre_step(
    pooled float8, dg float8, protons integer, charge integer, magnesiums integer,
    ph float8, ionic_strength float8, pmg float8, t float8
) RETURNS float8 LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    rt float8 := {{gas_constant}}::float8 * t;
    transformed float8 := dg
        + rt * ln(10::float8) * (protons * ph + magnesiums * pmg)
        -- ΔfG° of Mg²⁺ at t, from its ΔfG° and ΔfH° at 298.15 K
        + magnesiums * (467 * (1 - t / {{temperature}}::float8) - {{magnesium_formation}}::float8 * t / {{temperature}}::float8)
        -- extended Debye–Hückel
        - t * (9.20483e-3::float8 + t * (t * 4.95199e-8::float8 - 1.284668e-5::float8))
            * sqrt(ionic_strength) / (1 + 1.6::float8 * sqrt(ionic_strength))
            * (charge * charge - protons - 4 * magnesiums);
BEGIN
    -- exp() raises on underflow, so the gap is capped where it no longer matters.
    RETURN least(pooled, transformed) - rt * ln(1 + exp(-least(abs(pooled - transformed) / rt, 50)));
END $$;

CREATE OR REPLACE AGGREGATE legendre(
    dg float8, protons integer, charge integer, magnesiums integer,
    ph float8, ionic_strength float8, pmg float8, temperature float8
) (SFUNC = legendre_step, STYPE = float8, INITCOND = 'Infinity', PARALLEL = SAFE);
COMMENT ON AGGREGATE legendre(float8, integer, integer, integer, float8, float8, float8, float8) IS
    'Transformed Gibbs energy in kJ/mol of a compound, aggregated over its species.';

CREATE OR REPLACE FUNCTION check_conditions(ph float8, ionic_strength float8, pmg float8, temperature float8)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    fault text := CASE
        WHEN (ph BETWEEN {{ph_limits}}) IS NOT TRUE THEN format('pH must be between {{ph_limits}}, not %L', ph)
        WHEN (ionic_strength BETWEEN {{ionic_strength_limits}}) IS NOT TRUE
            THEN format('ionic strength (M) must be between {{ionic_strength_limits}}, not %L', ionic_strength)
        WHEN (pmg BETWEEN {{pmg_limits}}) IS NOT TRUE THEN format('pMg must be between {{pmg_limits}}, not %L', pmg)
        WHEN (temperature BETWEEN {{temperature_limits}}) IS NOT TRUE
            THEN format('temperature (K) must be between {{temperature_limits}}, not %L', temperature)
                || CASE WHEN temperature + 273.15 BETWEEN {{temperature_limits}}
                        THEN format('; for %s °C give %s K', temperature, temperature::numeric + 273.15) ELSE '' END
    END;
BEGIN
    IF fault IS NOT NULL THEN
        RAISE EXCEPTION USING MESSAGE = fault, ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN true;
END $$;

CREATE OR REPLACE FUNCTION potential_mv(dg_kj_mol float8, electrons float8)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN -1000 * dg_kj_mol / (electrons * {{faraday}}::float8);
