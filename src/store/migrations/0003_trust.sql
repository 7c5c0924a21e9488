-- Of a failure with the cause `test`: its signature, and the quarantine that covered it, as JSON.
ALTER TABLE result_texts ADD COLUMN blame {bytes} NOT NULL DEFAULT '';
CREATE INDEX troubled_results ON results (run, name) WHERE cause = 'test' OR reran = 1;

-- Retention spares a run until `keep_until`.
ALTER TABLE runs ADD COLUMN release_name {bytes} NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN subject {bytes} NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN keep_until {int} NOT NULL DEFAULT 0;
CREATE INDEX runs_by_release ON runs (release_name, key);
CREATE INDEX runs_by_subject ON runs (subject, key);

-- Quarantines, certificates, signing keys and the settings last seen. Each is a record in JSON,
-- and `number` is the order in which they were made.
CREATE TABLE records (
  kind   {text} NOT NULL,
  tenant {bytes} NOT NULL,
  id     {bytes} NOT NULL,
  number {int} NOT NULL,
  record {bytes} NOT NULL,
  PRIMARY KEY (kind, tenant, id)
) {wide rows};

-- Signed envelopes: of each certificate, and of the latest checkpoint.
CREATE TABLE envelopes (
  id       {bytes} PRIMARY KEY,
  envelope {bytes} NOT NULL
) {wide rows};

CREATE TABLE audit (
  number  {int} PRIMARY KEY,
  time    {bytes} NOT NULL,
  actor   {bytes} NOT NULL,
  tenant  {bytes} NOT NULL,
  action  {bytes} NOT NULL,
  subject {bytes} NOT NULL,
  reason  {bytes} NOT NULL,
  details {bytes} NOT NULL,
  hash    {bytes} NOT NULL
) {wide rows};
