-- One test's results, a run at a time. With the run first, a commit adds to few pages.
CREATE INDEX results_by_test ON results (run, name);
-- With no statistics SQLite takes a run for a few rows, and reads each whole in place of an index.
-- These are of large runs, where it matters. They stay, so its plans never change.
{only for sqlite} ANALYZE sqlite_schema;
{only for sqlite} INSERT INTO sqlite_stat1 VALUES
  ('results', 'results', '7500000 10000 1'),
  ('results', 'results_by_test', '7500000 10000 1'),
  ('results', 'troubled_results', '10000 2 1');
{only for sqlite} ANALYZE sqlite_schema;

ALTER TABLE shard_attempts ADD COLUMN cluster {bytes} NOT NULL DEFAULT '';
CREATE INDEX runs_by_end ON runs (tenant, suite, ended, key);
ALTER TABLE runs ADD COLUMN submitted_by {bytes} NOT NULL DEFAULT '';
CREATE INDEX runs_by_submitter ON runs (submitted_by, key);
CREATE INDEX runs_by_commit ON runs (commit_id, key);
CREATE INDEX runs_by_branch ON runs (branch, key);
CREATE INDEX runs_by_verdict ON runs (verdict, key) WHERE verdict IS NOT NULL;
CREATE INDEX runs_of_releases ON runs (tenant, release_name, subject, key) WHERE release_name <> '';
CREATE INDEX audit_by_tenant ON audit (tenant, number);

-- What the indicators need of each ended run. These two tables outlive the runs.
CREATE TABLE run_facts (
  tenant               {bytes} NOT NULL,
  ended                {int} NOT NULL,
  run                  {int} NOT NULL,
  suite                {bytes} NOT NULL,
  passed               {int} NOT NULL,
  tests                {int} NOT NULL,
  flaky                {int} NOT NULL,
  shard_attempts       {int} NOT NULL,
  environment_failures {int} NOT NULL,
  platform_failures    {int} NOT NULL,
  duration_us          {int},
  admission_us         {int},
  first_result_us      {int},
  PRIMARY KEY (tenant, ended, run)
) {narrow rows};
CREATE INDEX run_facts_by_time ON run_facts (ended);

-- What the shards of a day's runs reserved. `day` is its first moment, in UTC.
CREATE TABLE daily_usage (
  day               {int} NOT NULL,
  tenant            {bytes} NOT NULL,
  cluster           {bytes} NOT NULL,
  runs              {int} NOT NULL,
  milli_cpu_seconds {int} NOT NULL,
  mib_seconds       {int} NOT NULL,
  PRIMARY KEY (day, tenant, cluster)
) {narrow rows};
