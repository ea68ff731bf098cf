-- A row for each request. Its first three columns are its ID.
create table evenkeel.phones_audit (
	at       timestamptz        not null,
	journal  uuid               not null, -- the replica's
	seq      bigint             not null,
	via      text               not null,
	token    text               not null,
	viewer   text collate "C"   not null,
	outcomes text               not null, -- a letter for each listing
	sellers  text[] collate "C" not null,
	items    text[] collate "C" not null,
	primary key (at, journal, seq)
);
create index on evenkeel.phones_audit (viewer, at);
create index on evenkeel.phones_audit using gin (sellers);

-- A row for each listing.
create view evenkeel.phones_audit_entries as
select at, journal, seq, entry.n::integer - 1 as entry, via, token, viewer, entry.seller, entry.item,
	(array['tracking', 'anonymous', 'real', 'no_phone', 'unavailable', 'quota'])[strpos('tarnuq', substr(outcomes, entry.n::integer, 1))] as outcome
from evenkeel.phones_audit, unnest(sellers, items) with ordinality as entry (seller, item, n);

-- What each minute's records count towards audit.max_size.
create table evenkeel.phones_audit_sizes (
	minute timestamptz primary key,
	bytes  bigint not null
);

-- Viewers who have used their share of the quota on some replica.
create table evenkeel.phones_busy_viewers (
	viewer text collate "C" primary key,
	at     timestamptz not null
);
