-- One row. Every write locks it, and so they commit one at a time.
create table evenkeel.phones_store (
	only_row   boolean primary key default true check (only_row),
	keys       bytea[] not null default '{}', -- IDs of all that any value is sealed with; the first seals
	moved_from bytea                          -- the digest of the embedded store that was moved here
);
insert into evenkeel.phones_store default values;

create table evenkeel.phones_sellers (
	seller      text collate "C" not null,
	label       text collate "C" not null,
	sealed      bytea            not null, -- the real number, encrypted
	fingerprint bigint           not null, -- of that number, under the same key
	primary key (seller, label)
);
create index on evenkeel.phones_sellers (fingerprint);

-- A pool's number, and who has it or had it last.
create table evenkeel.phones_numbers (
	number   bigint primary key,        -- E.164, without the plus
	kind     text             not null check (kind in ('tracking', 'anonymous', 'retired')),
	seller   text collate "C" not null,
	label    text collate "C" not null,
	item     text collate "C" not null,
	record   boolean          not null,
	since    timestamptz      not null,
	until    timestamptz      not null, -- -infinity if it was never leased; infinity while it tracks
	released boolean          not null
);
create index on evenkeel.phones_numbers (kind, until, number);
create index on evenkeel.phones_numbers (seller);
create index on evenkeel.phones_numbers (item);

create table evenkeel.phones_calls (
	seller  text collate "C" not null,
	day     bigint           not null, -- since 1970, in UTC
	id      text collate "C" not null,
	at      timestamptz      not null,
	status  text             not null,
	seconds integer          not null,
	sealed  bytea            not null, -- the whole call with its caller, encrypted
	primary key (seller, day, id)
);
create index on evenkeel.phones_calls (day);

-- A row for each write, in the order of their commits and without gaps.
create table evenkeel.phones_changes (
	position   bigint primary key,
	token      uuid        not null default gen_random_uuid(), -- tells this row from one of another history
	at         timestamptz not null,
	everything boolean     not null default false,
	sellers    text[],
	items      text[],
	tracked    text[],
	untracked  text[]
);
insert into evenkeel.phones_changes (position, at) values (1, '-infinity');

-- Those that may be giving out real numbers.
create table evenkeel.phones_replicas (
	id       uuid primary key default gen_random_uuid(),
	host     text        not null,
	keys     bytea[]     not null,
	joined   timestamptz not null default now(),
	position bigint      not null default 0, -- of the last change that its cache has followed
	evicted  boolean     not null default false
);
