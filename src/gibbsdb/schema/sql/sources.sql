-- The catalogue and the measurements as the active releases have them.

CREATE OR REPLACE VIEW reaction_accessions AS
SELECT DISTINCT ON (namespace, accession) known.* FROM (
    SELECT namespace, accession, reaction_id, scale, name, ec, equation, NULL AS status, NULL AS reason, source_id
    FROM reaction_records
    UNION ALL
    SELECT namespace, accession, NULL, NULL, NULL, NULL, text, status, reason, source_id FROM rejections
) known JOIN sources USING (source_id)
WHERE active AND accession IS NOT NULL
-- The latest source has the last word, except that a user's rejected row takes no id from a stored one.
ORDER BY namespace, accession, namespace = 'user' AND reaction_id IS NULL, source_id DESC, reaction_id;
COMMENT ON VIEW reaction_accessions IS 'Every reaction id of the active sources: stored, or rejected with a reason.';

CREATE OR REPLACE VIEW reaction_xrefs AS
SELECT namespace, accession, reaction_id, scale, name, ec, equation, source_id
FROM reaction_accessions WHERE reaction_id IS NOT NULL;
COMMENT ON VIEW reaction_xrefs IS 'Ids of reactions, each with the direction and scale that its source wrote.';

CREATE OR REPLACE VIEW observations AS
SELECT o.*, s.name AS source, CASE
    WHEN o.unusable IS NOT NULL THEN o.unusable
    WHEN s.name = 'noor' AND EXISTS (
        SELECT FROM sources later WHERE later.active AND later.name = CASE o.kind
            WHEN 'equilibrium' THEN 'tecrdb' WHEN 'formation' THEN 'noor-formation' ELSE 'noor-redox' END
    ) THEN 'the table that it was made from is loaded'
    -- Compilations of formation energies copy the same few primary tables.
    WHEN s.name = 'du-formation' AND EXISTS (
        SELECT FROM observation_records other JOIN sources os USING (source_id)
        WHERE other.reaction_id = o.reaction_id AND os.active AND os.name = 'noor-formation'
    ) THEN 'noor-formation has this compound'
    WHEN s.name = 'measurements' AND EXISTS (
        SELECT FROM observation_records other JOIN sources os USING (source_id)
        WHERE other.reaction_id = o.reaction_id AND os.active AND other.unusable IS NULL
          AND (os.name <> 'measurements' OR other.source_id < o.source_id)
          AND abs(other.dg_prime_kj_mol / other.scale - o.dg_prime_kj_mol / o.scale) < 0.01
          AND abs(coalesce(other.ph, 7) - coalesce(o.ph, 7)) < 0.005
          AND abs(coalesce(other.temperature, 298.15) - coalesce(o.temperature, 298.15)) < 0.2
    ) THEN 'another source holds the same measurement'
END AS excluded
FROM observation_records o JOIN sources s USING (source_id)
WHERE s.active;
COMMENT ON VIEW observations IS 'Measurements with their conditions and citations.';
COMMENT ON COLUMN observations.source IS 'Name of the source.';
COMMENT ON COLUMN observations.excluded IS 'Why training skips this row; NULL if it counts.';
