-- Test ids and file names, each stored once.
CREATE TABLE names (
  key  INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
) STRICT;

-- `record` is the whole run as JSON; the other columns are what queries need.
CREATE TABLE runs (
  key              INTEGER PRIMARY KEY,
  id               TEXT NOT NULL UNIQUE,
  suite            TEXT NOT NULL,
  verdict          TEXT,
  cancel_requested INTEGER NOT NULL DEFAULT 0,
  record           TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_suite ON runs (suite, key);
CREATE INDEX unfinished_runs ON runs (key) WHERE verdict IS NULL;

-- The frozen plan.
CREATE TABLE units (
  run            INTEGER NOT NULL REFERENCES runs,
  position       INTEGER NOT NULL,
  name           INTEGER NOT NULL,
  file           INTEGER NOT NULL,
  occurrence     INTEGER NOT NULL,
  first_in_group INTEGER NOT NULL,
  estimate_us    INTEGER NOT NULL,
  guessed        INTEGER NOT NULL,
  runs_alone     INTEGER NOT NULL,
  selected       INTEGER NOT NULL,
  PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

-- A live attempt holds its CPU and memory against every process that shares this file.
CREATE TABLE shard_attempts (
  run          INTEGER NOT NULL REFERENCES runs,
  number       INTEGER NOT NULL,
  live         INTEGER NOT NULL,
  milli_cpu    INTEGER NOT NULL,
  memory_bytes INTEGER NOT NULL,
  record       TEXT NOT NULL,
  PRIMARY KEY (run, number)
) STRICT;
CREATE INDEX live_shard_attempts ON shard_attempts (run) WHERE live;

CREATE TABLE results (
  run                INTEGER NOT NULL REFERENCES runs,
  sequence           INTEGER NOT NULL,
  unit               INTEGER NOT NULL,
  name               INTEGER NOT NULL,
  occurrence         INTEGER NOT NULL,
  attempt            INTEGER NOT NULL,
  outcome            TEXT NOT NULL,
  cause              TEXT,
  previous_cause     TEXT,
  after_interruption INTEGER NOT NULL,
  reran              INTEGER NOT NULL,
  shard_attempt      INTEGER NOT NULL,
  duration_us        INTEGER NOT NULL,
  PRIMARY KEY (run, sequence)
) STRICT, WITHOUT ROWID;

-- Apart from `results`, so that the many passes stay small.
CREATE TABLE result_texts (
  run       INTEGER NOT NULL REFERENCES runs,
  sequence  INTEGER NOT NULL,
  message   TEXT NOT NULL,
  reproduce TEXT NOT NULL,
  output    TEXT NOT NULL,
  PRIMARY KEY (run, sequence)
) STRICT;

CREATE TABLE setbacks (
  run           INTEGER NOT NULL REFERENCES runs,
  shard_attempt INTEGER NOT NULL,
  unit          INTEGER NOT NULL,
  cause         TEXT NOT NULL,
  PRIMARY KEY (run, shard_attempt, unit)
) STRICT, WITHOUT ROWID;

-- `samples_us` is the last few durations, oldest first, with spaces between.
CREATE TABLE timings (
  tenant     TEXT NOT NULL,
  suite      TEXT NOT NULL,
  name       INTEGER NOT NULL,
  samples_us TEXT NOT NULL,
  PRIMARY KEY (tenant, suite, name)
) STRICT, WITHOUT ROWID;
