-- The tables of queries.sh.
CREATE EXTENSION pageinspect;

-- Its rows are live, deleted, rolled back, locked, updated under a lock, and from transactions still open.
CREATE PROCEDURE fill(name text, kind text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE %s TABLE %I (id int, n int)', kind, name);
    FOR batch IN 0..99 LOOP
        EXECUTE format('INSERT INTO %I SELECT i, i %% 10 FROM generate_series($1, $1 + 49) i', name) USING batch * 50;
        IF batch % 9 = 4 THEN ROLLBACK; ELSE COMMIT; END IF;
    END LOOP;
    -- Going by TID leaves the other rows unhinted.
    FOR block IN 0..19 LOOP
        EXECUTE format('DELETE FROM %I WHERE ctid BETWEEN $1 AND $2', name)
            USING format('(%s,10)', block)::tid, format('(%s,20)', block)::tid;
        IF block % 3 = 0 THEN ROLLBACK; ELSE COMMIT; END IF;
    END LOOP;
END $$;

BEGIN;
SELECT FROM pg_current_xact_id();
PREPARE TRANSACTION 'keeps dead rows';

CALL fill('t');
BEGIN;
SELECT FROM t WHERE id % 17 = 0 FOR KEY SHARE;
DELETE FROM t WHERE id % 17 = 1;
INSERT INTO t SELECT generate_series(6000, 6300), 0;
PREPARE TRANSACTION 'open';
UPDATE t SET n = n + 1 WHERE id % 34 = 0;

CALL fill('unlogged', 'UNLOGGED');
CREATE TABLE empty (id int);
CREATE TABLE no_columns ();
INSERT INTO no_columns SELECT FROM generate_series(1, 2000);
CREATE TABLE all_dead AS SELECT generate_series(1, 2000) AS id;
DELETE FROM all_dead;
CREATE TABLE sparse (id int, filler char(1000)) WITH (fillfactor = 10);
INSERT INTO sparse SELECT generate_series(1, 100), '';

BEGIN;
CREATE TABLE frozen (id int);
COPY frozen FROM PROGRAM 'seq 3000' (FREEZE);
COMMIT;

CREATE TABLE parts (id int, n int) PARTITION BY LIST (n);
CREATE TABLE part_empty PARTITION OF parts FOR VALUES IN (-1);
CREATE TABLE part_low PARTITION OF parts FOR VALUES IN (0, 1, 2);
CREATE TABLE part_high PARTITION OF parts DEFAULT;
INSERT INTO parts TABLE t;

CREATE TABLE secured AS TABLE t;
ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
CREATE POLICY low ON secured USING (n < 3);
CREATE ROLE reader;
GRANT SELECT ON secured TO reader;

-- With 128 shared buffers, a scan of it is synchronized and has a buffer ring.
CREATE TABLE large AS SELECT generate_series(1, 60000) AS id;

CREATE AGGREGATE count_from_1000(*) (sfunc = int8inc, stype = int8, initcond = 1000);
CREATE FUNCTION count_below(bound int) RETURNS int8 LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM t WHERE id < bound);
END $$;

CREATE FUNCTION infomasks(name text) RETURNS text LANGUAGE sql AS $$
    SELECT md5(string_agg(t_infomask::text, ' ' ORDER BY block, lp))
    FROM generate_series(0, pg_relation_size(name) / 8192 - 1) block, heap_page_items(get_raw_page(name, block))
$$;
ANALYZE t, parts, large;
