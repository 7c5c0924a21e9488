-- Runs of which somebody is to be told. One that speaks for a commit has a `repository`, and its
-- row outlives the run, so that retention cannot turn the commit green. `commit_id`, `subset` and
-- `verdict` are as the run had them when it was last told of.
CREATE TABLE followed_runs (
  run          {int} PRIMARY KEY,
  id           {bytes} NOT NULL,
  tenant       {bytes} NOT NULL,
  suite        {bytes} NOT NULL,
  variant      {text} NOT NULL,
  repository   {bytes} NOT NULL,
  commit_id    {bytes} NOT NULL,
  pull_request {int} NOT NULL,
  subset       {int} NOT NULL,
  verdict      {text},
  submitted    {int} NOT NULL
) {wide rows};
CREATE INDEX followed_runs_unfinished ON followed_runs (run) WHERE verdict IS NULL;
CREATE INDEX followed_runs_by_commit ON followed_runs (repository, commit_id);
CREATE INDEX followed_runs_by_pull_request ON followed_runs (repository, pull_request);
CREATE INDEX followed_runs_by_age ON followed_runs (submitted);

-- A message goes once it is sent. With no `due` it has been given up.
CREATE TABLE outbox (
  id          {bytes} PRIMARY KEY,
  tenant      {bytes} NOT NULL,
  kind        {text} NOT NULL,
  destination {bytes} NOT NULL,
  about       {bytes} NOT NULL,
  revision    {int} NOT NULL,
  attempts    {int} NOT NULL,
  created     {int} NOT NULL,
  renewed     {int} NOT NULL,
  due         {int},
  last_error  {bytes} NOT NULL,
  body        {bytes} NOT NULL
) {wide rows};
CREATE INDEX outbox_by_due ON outbox (destination, due, created);

-- Each destination that has had a message. It gets none before `paused_until`.
CREATE TABLE outbox_destinations (
  name         {bytes} PRIMARY KEY,
  paused_until {int} NOT NULL
) {narrow rows};
