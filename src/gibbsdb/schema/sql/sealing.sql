-- A run, a fit or a species set is written details first. Its own row comes last, and seals it.

CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is sealed: % is not allowed', TG_TABLE_NAME, TG_OP
        USING ERRCODE = 'integrity_constraint_violation';
END $$;

CREATE OR REPLACE FUNCTION refuse_addition() RETURNS trigger LANGUAGE plpgsql AS $$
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
END $$;

DO $$
DECLARE
    item record;
BEGIN
    FOR item IN SELECT * FROM (VALUES
        ('prediction_records', 'runs', 'run_id'),
        ('redox_records', 'runs', 'run_id'),
        ('species', 'species_sets', 'species_set_id'),
        ('fit_arrays', 'fits', 'fit_id'),
        ('fit_features', 'fits', 'fit_id'),
        ('runs', NULL, NULL), ('species_sets', NULL, NULL), ('fits', NULL, NULL),
        ('scores', NULL, NULL), ('comparisons', NULL, NULL), ('run_statistics', NULL, NULL), ('promotions', NULL, NULL),
        -- What sealed runs were computed from.
        ('reactions', NULL, NULL), ('redox_pairs', NULL, NULL), ('participants', NULL, NULL),
        ('observation_records', NULL, NULL), ('fingerprints', NULL, NULL)
    ) AS guarded (name, parent, key) LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER sealed BEFORE UPDATE OR DELETE OR TRUNCATE ON %I
                        FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()', item.name);
        IF item.parent IS NOT NULL THEN
            EXECUTE format('CREATE OR REPLACE TRIGGER closed AFTER INSERT ON %I REFERENCING NEW TABLE AS added
                            FOR EACH STATEMENT EXECUTE FUNCTION refuse_addition(%L, %L)',
                           item.name, item.parent, item.key);
        END IF;
    END LOOP;
END $$;
