-- The table that the differential tests write to, and one random step of a transaction on it.
CREATE EXTENSION pageinspect;
CREATE TABLE bank (id int, balance int, note text);
CREATE INDEX ON bank (id);
INSERT INTO bank SELECT generate_series(1, 3000), 0;

-- Each step is a savepoint, which rolls back if it is told to or meets a lock.
CREATE FUNCTION step(kind int, first int, undo bool) RETURNS void LANGUAGE plpgsql SET lock_timeout = 1 AS $$
BEGIN
    CASE kind
    WHEN 0, 1 THEN INSERT INTO bank SELECT first + i, 0, repeat('n', first % 90) FROM generate_series(0, 3) i;
    WHEN 2, 3 THEN UPDATE bank SET balance = balance + 1 WHERE id BETWEEN first AND first + 5;
    WHEN 4 THEN UPDATE bank SET id = id + 1 WHERE id = first;
    WHEN 5 THEN DELETE FROM bank WHERE id BETWEEN first AND first + 3;
    WHEN 6 THEN PERFORM FROM bank WHERE id BETWEEN first AND first + 60 FOR KEY SHARE SKIP LOCKED;
    WHEN 7 THEN PERFORM FROM bank WHERE id BETWEEN first AND first + 9 FOR SHARE SKIP LOCKED;
    WHEN 8 THEN PERFORM FROM bank WHERE id = first FOR UPDATE SKIP LOCKED;
    END CASE;
    IF undo THEN
        RAISE query_canceled;
    END IF;
EXCEPTION WHEN lock_not_available OR deadlock_detected OR query_canceled THEN
END $$;

CREATE FUNCTION steps(seed int, count int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(seed / 1e6);
    FOR i IN 1..count LOOP
        PERFORM step(floor(random() * 9)::int, floor(random() * 3000)::int, random() < 0.15);
    END LOOP;
END $$;
