-- `digest` is of the cookie. `account` is a person's name at `issuer`, or without an issuer the
-- digest of a token. `member_of` has a group on each line.
CREATE TABLE sessions (
  id        {bytes} PRIMARY KEY,
  digest    {bytes} NOT NULL,
  issuer    {bytes} NOT NULL,
  account   {bytes} NOT NULL,
  member_of {bytes} NOT NULL,
  created   {int} NOT NULL,
  expires   {int} NOT NULL
) {narrow rows};

CREATE INDEX sessions_by_account ON sessions (account, created);
CREATE INDEX sessions_by_expiry ON sessions (expires);
