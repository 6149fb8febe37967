-- ev has a row for each event, in four segments.
INSERT INTO ev
SELECT TIME_PARSE(t) AS __time, kind, tags, uid, n, x
FROM TABLE(EXTERN('{"type": "local", "files": ["testdata/events.json"]}', '{"type": "json"}'))
  EXTEND (t VARCHAR, kind VARCHAR, tags VARCHAR, uid VARCHAR, n BIGINT, x DOUBLE)
PARTITIONED BY DAY;

-- sk rolls them up into five rows.
INSERT INTO sk
SELECT FLOOR(__time TO MONTH) AS __time, kind, COUNT(*) AS events, SUM(n) AS n, LATEST(x) AS last_x,
  DS_THETA(uid) AS th, DS_HLL(uid, 10) AS hl, DS_TUPLE_DOUBLES(uid, n, x) AS tu, DS_QUANTILES_SKETCH(x) AS qu
FROM ev
GROUP BY 1, 2
PARTITIONED BY YEAR;
