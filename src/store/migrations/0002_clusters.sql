-- Taints and conditions, as JSON.
CREATE TABLE clusters (
  name   {bytes} PRIMARY KEY,
  record {bytes} NOT NULL
) {narrow rows};

CREATE TABLE cluster_events (
  cluster {bytes} NOT NULL,
  number  {int} NOT NULL,
  time    {int} NOT NULL,
  message {bytes} NOT NULL,
  PRIMARY KEY (cluster, number)
) {narrow rows};

-- The newest report of each digest. The tenant * stands for all.
CREATE TABLE image_scans (
  digest  {bytes} NOT NULL,
  tenant  {bytes} NOT NULL,
  scanned {int} NOT NULL,
  record  {bytes} NOT NULL,
  PRIMARY KEY (digest, tenant)
) {narrow rows};
