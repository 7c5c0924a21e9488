-- The words in braces are spelt out for each database in migrations.cc. Times are microseconds
-- since 1970. There are no foreign keys: an expired run goes at once, and its rows bit by bit.

-- The last number given out, which outlives the row that got it.
CREATE TABLE counters (
  name  {text} PRIMARY KEY,
  value {int} NOT NULL
) {narrow rows};

-- Test ids and file names, each stored once.
CREATE TABLE names (
  key  {int} PRIMARY KEY,
  name {bytes} NOT NULL,
  {unique name}
) {wide rows};

-- `record` is the whole run as JSON, and the other columns are what queries need. `key` is the
-- run's number, and `bytes` a rough size of its rows.
CREATE TABLE runs (
  key           {int} PRIMARY KEY,
  id            {bytes} NOT NULL UNIQUE,
  tenant        {bytes} NOT NULL,
  suite         {bytes} NOT NULL,
  on_server     {int} NOT NULL,
  revision      {int} NOT NULL DEFAULT 0,
  cancel_reason {bytes},
  verdict       {text},
  ended         {int},
  wrapped_up    {int} NOT NULL DEFAULT 0,
  bytes         {int} NOT NULL,
  urgency       {text} NOT NULL,
  environment   {bytes} NOT NULL,
  repository    {bytes} NOT NULL,
  commit_id     {bytes} NOT NULL,
  branch        {bytes} NOT NULL,
  pull_request  {int} NOT NULL,
  schedule      {bytes} NOT NULL,
  bundle        {bytes} NOT NULL,
  receipt       {bytes},
  fingerprint   {bytes} NOT NULL,
  record        {bytes} NOT NULL
) {wide rows};
CREATE INDEX runs_by_tenant ON runs (tenant, key);
CREATE INDEX runs_by_suite ON runs (suite, key);
CREATE INDEX runs_by_tenant_and_suite ON runs (tenant, suite, key);
CREATE INDEX runs_by_bundle ON runs (bundle, tenant);
CREATE UNIQUE INDEX runs_by_receipt ON runs (receipt, tenant) WHERE receipt IS NOT NULL;
CREATE INDEX unfinished_runs ON runs (key) WHERE verdict IS NULL;
CREATE INDEX unfinished_runs_by_tenant ON runs (tenant, key) WHERE verdict IS NULL;
CREATE INDEX unfinished_runs_by_suite ON runs (tenant, suite, key) WHERE verdict IS NULL;
CREATE INDEX runs_to_wrap_up ON runs (key) WHERE verdict IS NOT NULL AND wrapped_up = 0;
CREATE INDEX runs_that_may_expire ON runs (ended, key) WHERE wrapped_up = 1;

CREATE TABLE run_labels (
  run   {int} NOT NULL,
  name  {bytes} NOT NULL,
  value {bytes} NOT NULL,
  PRIMARY KEY (run, name)
) {narrow rows};

-- Runs that are gone, and whose rows are still being deleted.
CREATE TABLE expired_runs (
  run {int} PRIMARY KEY
) {wide rows};

CREATE TABLE journal (
  run      {int} NOT NULL,
  revision {int} NOT NULL,
  entry    {bytes} NOT NULL,
  PRIMARY KEY (run, revision)
) {wide rows};

-- The frozen plan.
CREATE TABLE units (
  run            {int} NOT NULL,
  position       {int} NOT NULL,
  name           {int} NOT NULL,
  file           {int} NOT NULL,
  occurrence     {int} NOT NULL,
  first_in_group {int} NOT NULL,
  estimate_us    {int} NOT NULL,
  guessed        {int} NOT NULL,
  runs_alone     {int} NOT NULL,
  selected       {int} NOT NULL,
  PRIMARY KEY (run, position)
) {narrow rows};

-- A live attempt holds its CPU and memory against every process that shares this database.
CREATE TABLE shard_attempts (
  run          {int} NOT NULL,
  number       {int} NOT NULL,
  live         {int} NOT NULL,
  milli_cpu    {int} NOT NULL,
  memory_bytes {int} NOT NULL,
  shard        {int} NOT NULL,
  node         {bytes} NOT NULL,
  record       {bytes} NOT NULL,
  PRIMARY KEY (run, number)
) {wide rows};
CREATE INDEX live_shard_attempts ON shard_attempts (run) WHERE live = 1;

CREATE TABLE results (
  run                {int} NOT NULL,
  sequence           {int} NOT NULL,
  unit               {int} NOT NULL,
  name               {int} NOT NULL,
  occurrence         {int} NOT NULL,
  attempt            {int} NOT NULL,
  outcome            {text} NOT NULL,
  cause              {text},
  previous_cause     {text},
  after_interruption {int} NOT NULL,
  reran              {int} NOT NULL,
  shard_attempt      {int} NOT NULL,
  duration_us        {int} NOT NULL,
  PRIMARY KEY (run, sequence)
) {narrow rows};

-- Apart from `results`, so that the many passes stay small.
CREATE TABLE result_texts (
  run       {int} NOT NULL,
  sequence  {int} NOT NULL,
  message   {bytes} NOT NULL,
  reproduce {bytes} NOT NULL,
  output    {bytes} NOT NULL,
  PRIMARY KEY (run, sequence)
) {wide rows};

CREATE TABLE setbacks (
  run           {int} NOT NULL,
  shard_attempt {int} NOT NULL,
  unit          {int} NOT NULL,
  cause         {text} NOT NULL,
  PRIMARY KEY (run, shard_attempt, unit)
) {narrow rows};

-- Keyed by where a chunk ends, so that all from an offset on is one range.
CREATE TABLE log_chunks (
  run           {int} NOT NULL,
  shard_attempt {int} NOT NULL,
  end_offset    {int} NOT NULL,
  chunk         {bytes} NOT NULL,
  PRIMARY KEY (run, shard_attempt, end_offset)
) {wide rows};

-- `samples_us` is the last few durations, oldest first, with spaces between.
CREATE TABLE timings (
  tenant     {bytes} NOT NULL,
  suite      {bytes} NOT NULL,
  name       {int} NOT NULL,
  samples_us {text} NOT NULL,
  PRIMARY KEY (tenant, suite, name)
) {narrow rows};

CREATE TABLE tokens (
  id        {bytes} PRIMARY KEY,
  digest    {bytes} NOT NULL UNIQUE,
  name      {bytes} NOT NULL,
  tenant    {bytes} NOT NULL,
  role      {text} NOT NULL,
  untrusted {int} NOT NULL,
  created   {int} NOT NULL,
  expires   {int},
  revoked   {int}
) {narrow rows};

CREATE TABLE secrets (
  tenant  {bytes} NOT NULL,
  name    {bytes} NOT NULL,
  sealed  {bytes} NOT NULL,
  updated {int} NOT NULL,
  PRIMARY KEY (tenant, name)
) {narrow rows};

CREATE TABLE schedules (
  tenant {bytes} NOT NULL,
  name   {bytes} NOT NULL,
  bundle {bytes} NOT NULL,
  record {bytes} NOT NULL,
  PRIMARY KEY (tenant, name)
) {narrow rows};

-- `run_id` is empty for a bundle or a cache.
CREATE TABLE files (
  run_id        {bytes} NOT NULL,
  kind          {text} NOT NULL,
  shard_attempt {int} NOT NULL,
  name          {bytes} NOT NULL,
  tenant        {bytes} NOT NULL,
  blob          {text} NOT NULL,
  bytes         {int} NOT NULL,
  used          {int} NOT NULL,
  PRIMARY KEY (run_id, kind, shard_attempt, name, tenant)
) {narrow rows};
CREATE INDEX files_by_use ON files (kind, used);

-- Blobs that may exist with no entry in `files`. One that is being written is given until `due` to
-- get its entry. With no `due`, it only remains to delete it.
CREATE TABLE loose_blobs (
  blob {text} PRIMARY KEY,
  due  {int}
) {narrow rows};
