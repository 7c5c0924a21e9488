-- `summary` is `whole` without its runs and nodes. `stage` is 0 while it is open, 1 once it has
-- ended, and 2 once it has been traced.
CREATE TABLE load_events (
  began   {int} NOT NULL,
  cluster {bytes} NOT NULL,
  stage   {int} NOT NULL,
  summary {bytes} NOT NULL,
  whole   {bytes} NOT NULL,
  PRIMARY KEY (began, cluster)
) {wide rows};
CREATE INDEX load_events_unfiled ON load_events (stage) WHERE stage < 2;

-- What the leading server last saw, so that any server can answer.
CREATE TABLE capacity_states (
  cluster {bytes} PRIMARY KEY,
  status  {bytes} NOT NULL
) {wide rows};

-- The most of each within one minute. `price` is for an hour, in millionths.
CREATE TABLE capacity_minutes (
  cluster {bytes} NOT NULL,
  minute  {int} NOT NULL,
  nodes   {int} NOT NULL,
  buffer  {int} NOT NULL,
  backlog {int} NOT NULL,
  price   {int} NOT NULL,
  PRIMARY KEY (cluster, minute)
) {narrow rows};
