-- One service of one tenant, in one environment. There are few.
CREATE TABLE deploy_targets (
  key         {int} PRIMARY KEY,
  tenant      {bytes} NOT NULL,
  service     {bytes} NOT NULL,
  environment {bytes} NOT NULL
) {wide rows};

-- The last three columns follow from the two tables below, so that the metrics read one row for
-- each deployment. `lead_times` holds the seconds that each of its new commits took to get here.
CREATE TABLE deployments (
  target       {int} NOT NULL,
  deployed     {int} NOT NULL,
  key          {int} NOT NULL UNIQUE,
  id           {bytes} NOT NULL,
  release_name {bytes} NOT NULL,
  commit_id    {bytes} NOT NULL,
  failed       {int} NOT NULL,
  blamed       {int} NOT NULL DEFAULT 0,
  new_commits  {int} NOT NULL DEFAULT 0,
  lead_times   {bytes} NOT NULL DEFAULT '',
  PRIMARY KEY (target, deployed, key),
  UNIQUE (target, id)
) {narrow rows};

-- Every mention of a commit, since an amendment can change which deployment had it first.
CREATE TABLE deployed_commits (
  deployment {int} NOT NULL,
  id         {bytes} NOT NULL,
  committed  {int} NOT NULL,
  PRIMARY KEY (deployment, id)
) {narrow rows};
CREATE INDEX deployed_commits_by_id ON deployed_commits (id);

-- `deployment` is an id, or empty.
CREATE TABLE incidents (
  target     {int} NOT NULL,
  id         {bytes} NOT NULL,
  deployment {bytes} NOT NULL,
  started    {int} NOT NULL,
  resolved   {int},
  PRIMARY KEY (target, id)
) {narrow rows};
