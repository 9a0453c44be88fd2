-- What no capture can show: the reader's own writes, judged by command ID.
CREATE TABLE own (id int, balance int);
INSERT INTO own SELECT generate_series(1, 600), 0;

-- Another transaction's locks turn our updates of these rows into multixacts.
BEGIN;
SELECT FROM own WHERE id > 500 FOR KEY SHARE;
PREPARE TRANSACTION 'locker';

-- Runs the check under the snapshot, and so the command ID, of a cursor declared earlier.
BEGIN;
DECLARE at_start CURSOR FOR SELECT visbench_check_table('own');
INSERT INTO own SELECT generate_series(-300, -1), 0;
UPDATE own SET balance = 1 WHERE id % 3 = 0;
DECLARE midway CURSOR FOR SELECT visbench_check_table('own');
SAVEPOINT kept;
DELETE FROM own WHERE id % 5 = 0 AND id <= 500;
UPDATE own SET balance = 2 WHERE id % 4 = 0;
SELECT FROM own WHERE id % 11 = 0 FOR KEY SHARE;
RELEASE kept;
SAVEPOINT undone;
DELETE FROM own WHERE id % 7 = 0 AND id <= 500;
UPDATE own SET balance = 3 WHERE id % 11 = 0;
INSERT INTO own SELECT generate_series(1000, 1100), 0;
SELECT visbench_check_table('own');
ROLLBACK TO undone;
FETCH at_start \gset start_
FETCH midway \gset midway_
SELECT visbench_check_table('own') \gset end_

-- The check returns the visible rows. Dividing by zero fails the test.
SELECT 1 / (:start_visbench_check_table = 600 AND :midway_visbench_check_table = 900
            AND :end_visbench_check_table = count(*))::int FROM own;

-- Then at random, past 64 savepoints.
SELECT steps(:seed, 60);
DECLARE amid_steps CURSOR FOR SELECT visbench_check_table('bank');
SELECT steps(:seed + 1, 150);
FETCH amid_steps;
SELECT visbench_check_table('bank');
COMMIT;
COMMIT PREPARED 'locker';
