-- A view's column without a comment of its own takes that of the like-named column that the view reads.

DO $$
DECLARE
    item record;
BEGIN
    FOR item IN
        SELECT c.oid::regclass AS view, a.attname AS name FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
        WHERE c.relkind = 'v' AND c.relnamespace = current_schema()::regnamespace AND a.attnum > 0
          AND obj_description(c.oid, 'pg_class') IS NOT NULL AND pg_has_role(c.relowner, 'USAGE')
          AND col_description(c.oid, a.attnum) IS NULL
        ORDER BY c.oid, a.attnum
    LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', item.view, item.name, (
            SELECT min(col_description(a.attrelid, a.attnum) COLLATE "C")
            FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
            JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
            WHERE r.ev_class = item.view AND a.attname = item.name));
    END LOOP;
END $$;
