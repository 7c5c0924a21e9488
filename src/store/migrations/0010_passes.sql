-- Which tests passed in an ended run, and where, as packed_passes.cc writes it. It only repeats
-- `results`, which is read for a run that has no row here.
CREATE TABLE packed_passes (
  run    {int} PRIMARY KEY,
  passes {int} NOT NULL,
  packed {bytes} NOT NULL
) {wide rows};
