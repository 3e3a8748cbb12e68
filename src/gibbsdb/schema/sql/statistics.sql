-- The planner's statistics, which a writer refreshes inside its transaction.

-- Sorting molecules takes seconds, and the cartridge's operators use no statistics.
ALTER TABLE compounds ALTER mol SET STATISTICS 0, ALTER fp SET STATISTICS 0;

-- Only a table's owner may analyse it, and the writer role owns nothing.
CREATE OR REPLACE FUNCTION refresh_statistics(tables regclass[]) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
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
