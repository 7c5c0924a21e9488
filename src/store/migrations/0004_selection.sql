-- A row for each unit that has failed lately. `outcomes` has a bit for each of its last 64 runs, and
-- `suspects` a path's key and its chance in thousandths for each file, with spaces between.
CREATE TABLE failure_records (
  tenant      {bytes} NOT NULL,
  suite       {bytes} NOT NULL,
  name        {int} NOT NULL,
  outcomes    {int} NOT NULL,
  duration_us {int} NOT NULL,
  suspects    {text} NOT NULL,
  PRIMARY KEY (tenant, suite, name)
) {narrow rows};
