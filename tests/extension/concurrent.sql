-- The table, writers and readers of concurrent.sh. Client c changes only rows whose id % 8 = c, and rows that
-- are locked are never deleted, so nobody waits or fails to serialize.
CREATE EXTENSION amcheck;
CREATE EXTENSION pageinspect;
CREATE TABLE t (id int PRIMARY KEY, n int) WITH (fillfactor = 80);
INSERT INTO t SELECT generate_series(0, 7999), 0;

CREATE FUNCTION change(client int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    chosen int := floor(random() * 1000)::int * 8 + client;
BEGIN
    IF random() < 0.3 AND chosen % 3 <> 0 THEN
        DELETE FROM t WHERE id = chosen;
    ELSE
        INSERT INTO t VALUES (chosen, 0) ON CONFLICT (id) DO UPDATE SET n = t.n + 1;
    END IF;
END $$;

-- A fifth of the savepoints are rolled back.
CREATE FUNCTION change_in_savepoints(client int, savepoints int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..savepoints LOOP
        BEGIN
            PERFORM change(client);
            IF random() < 0.2 THEN RAISE 'undo'; END IF;
        EXCEPTION WHEN raise_exception THEN
        END;
    END LOOP;
END $$;

-- Without visscan.verify, the kernel and the server take turns as they do in earnest.
CREATE FUNCTION choose_settings() RETURNS void LANGUAGE sql AS $$
    SELECT set_config('visscan.verify', (random() < 0.8)::text, true),
           set_config('max_parallel_workers_per_gather', (random() < 0.1)::int::text, true)
$$;

-- visscan goes first, to meet the tuples unhinted. The pause lets listed transactions commit.
CREATE FUNCTION compare_scans() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    query text;
    ours text;
    servers text;
    snapshot pg_snapshot := pg_current_snapshot();
BEGIN
    PERFORM choose_settings(), pg_sleep(greatest(0, random() - 0.5) / 50);
    FOREACH query IN ARRAY ARRAY['SELECT count(*) FROM t', 'SELECT sum(hashtid(ctid)::int8 * (n + 1)) FROM t'] LOOP
        SET LOCAL visscan.mode = auto;
        EXECUTE query INTO ours;
        SET LOCAL visscan.mode = off;
        EXECUTE query INTO servers;
        ASSERT ours = servers, format('%s gave %s, not %s, in %s', query, ours, servers, snapshot);
    END LOOP;
    IF pg_snapshot_xmin(snapshot) < '4294967296' AND pg_snapshot_xmax(snapshot) > '4294967296' THEN
        RAISE NOTICE 'compared across the wrap';
    END IF;
END $$;

CREATE FUNCTION fetch_rows(rows refcursor, mode text, wanted int) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    fetched text[];
    next record;
BEGIN
    PERFORM set_config('visscan.mode', mode, true);
    FOR next IN EXECUTE format('FETCH %s FROM %I', wanted, rows) LOOP
        fetched := fetched || next::text;
    END LOOP;
    RETURN fetched;
END $$;

-- Two cursors with one snapshot outlive their transaction's writes, which may be its first.
CREATE FUNCTION compare_cursors(client int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ours NO SCROLL CURSOR FOR SELECT ctid, * FROM t;
    servers NO SCROLL CURSOR FOR SELECT ctid, * FROM t;
BEGIN
    PERFORM choose_settings();
    IF random() < 0.5 THEN
        PERFORM change_in_savepoints(client, 20);
    END IF;
    OPEN ours;
    OPEN servers;
    FOR part IN 1..4 LOOP
        ASSERT fetch_rows(ours, 'auto', 2000) IS NOT DISTINCT FROM fetch_rows(servers, 'off', 2000), 'cursors differ';
        PERFORM change_in_savepoints(client, 20);
        UPDATE t SET n = n + 1 WHERE id % 8 = client AND id % 100 < 4;
    END LOOP;
END $$;

CREATE FUNCTION status_of(xid) RETURNS text LANGUAGE sql AS $$
    SELECT pg_xact_status(($1::text::int8 + CASE WHEN $1::text::int8 < 2 ^ 31 THEN 4294967296 ELSE 0 END)::text::xid8)
$$;

-- amcheck does not hold each hint against clog. The bits are those of htup_details.h.
CREATE VIEW wrong_hints AS
SELECT block, lp, t_xmin, t_xmax, t_infomask
FROM generate_series(0, pg_relation_size('t') / 8192 - 1) block, heap_page_items(get_raw_page('t', block))
WHERE CASE t_infomask & 768 WHEN 256 THEN status_of(t_xmin) <> 'committed' WHEN 512 THEN status_of(t_xmin) <> 'aborted' END
   OR CASE WHEN t_xmax <> '0' AND t_infomask & (4096 + 128) = 0 THEN
          CASE t_infomask & 3072 WHEN 1024 THEN status_of(t_xmax) <> 'committed'
                                 WHEN 2048 THEN status_of(t_xmax) <> 'aborted'
                                 WHEN 3072 THEN true END END;
