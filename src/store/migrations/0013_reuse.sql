-- The run that really ran a reused test. NULL for any other.
ALTER TABLE results ADD COLUMN reused_from {bytes};

-- Why a unit ran or was reused: a RunReason's number, and the key of its words in `names`.
ALTER TABLE units ADD COLUMN reason {int};
ALTER TABLE units ADD COLUMN why {int};
