-- pg_dump of the tables as the first release writes them. It never changes.
CREATE SCHEMA evenkeel;
CREATE TABLE evenkeel.migrations (
    service text NOT NULL,
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE evenkeel.phones_audit (
    at timestamp with time zone NOT NULL,
    journal uuid NOT NULL,
    seq bigint NOT NULL,
    via text NOT NULL,
    token text NOT NULL,
    viewer text NOT NULL COLLATE pg_catalog."C",
    outcomes text NOT NULL,
    sellers text[] NOT NULL COLLATE pg_catalog."C",
    items text[] NOT NULL COLLATE pg_catalog."C"
);
CREATE VIEW evenkeel.phones_audit_entries AS
 SELECT phones_audit.at,
    phones_audit.journal,
    phones_audit.seq,
    ((entry.n)::integer - 1) AS entry,
    phones_audit.via,
    phones_audit.token,
    phones_audit.viewer,
    entry.seller,
    entry.item,
    (ARRAY['tracking'::text, 'anonymous'::text, 'real'::text, 'no_phone'::text, 'unavailable'::text, 'quota'::text])[strpos('tarnuq'::text, substr(phones_audit.outcomes, (entry.n)::integer, 1))] AS outcome
   FROM evenkeel.phones_audit,
    LATERAL UNNEST(phones_audit.sellers, phones_audit.items) WITH ORDINALITY entry(seller, item, n);
CREATE TABLE evenkeel.phones_audit_sizes (
    minute timestamp with time zone NOT NULL,
    bytes bigint NOT NULL
);
CREATE TABLE evenkeel.phones_busy_viewers (
    viewer text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL
);
CREATE TABLE evenkeel.phones_calls (
    seller text NOT NULL COLLATE pg_catalog."C",
    day bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    status text NOT NULL,
    seconds integer NOT NULL,
    sealed bytea NOT NULL
);
CREATE TABLE evenkeel.phones_changes (
    "position" bigint NOT NULL,
    token uuid DEFAULT gen_random_uuid() NOT NULL,
    at timestamp with time zone NOT NULL,
    everything boolean DEFAULT false NOT NULL,
    sellers text[],
    items text[],
    tracked text[],
    untracked text[]
);
CREATE TABLE evenkeel.phones_numbers (
    number bigint NOT NULL,
    kind text NOT NULL,
    seller text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    item text NOT NULL COLLATE pg_catalog."C",
    record boolean NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    released boolean NOT NULL,
    CONSTRAINT phones_numbers_kind_check CHECK ((kind = ANY (ARRAY['tracking'::text, 'anonymous'::text, 'retired'::text])))
);
CREATE TABLE evenkeel.phones_replicas (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    host text NOT NULL,
    keys bytea[] NOT NULL,
    joined timestamp with time zone DEFAULT now() NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    evicted boolean DEFAULT false NOT NULL
);
CREATE TABLE evenkeel.phones_sellers (
    seller text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL,
    fingerprint bigint NOT NULL
);
CREATE TABLE evenkeel.phones_store (
    only_row boolean DEFAULT true NOT NULL,
    keys bytea[] DEFAULT '{}'::bytea[] NOT NULL,
    moved_from bytea,
    CONSTRAINT phones_store_only_row_check CHECK (only_row)
);
INSERT INTO evenkeel.migrations VALUES ('phones', 1, '0001_store.sql', '2026-12-31 07:45:52.844873+00');
INSERT INTO evenkeel.migrations VALUES ('phones', 2, '0002_audit.sql', '2026-12-31 07:45:52.844873+00');
INSERT INTO evenkeel.phones_audit VALUES ('2000-01-01 00:00:00+00', '9b1be133-0142-d218-ad5a-3a269dd6cbec', 1, 'reveal', 'shop', 'v', 'a', '{2}', '{b}');
INSERT INTO evenkeel.phones_audit_sizes VALUES ('2000-01-01 00:00:00+00', 42);
INSERT INTO evenkeel.phones_calls VALUES ('2', 10957, 'CA1', '2000-01-01 00:00:00+00', 'completed', 40, '\x5b36e574268fb86229be596fe7a921b2cd0fa1910ead16dca504c5fc1179da87ec0fa1a16dcf0f3ba5e6d9d94cd9220972f109f6415d68402f7b277557ebbb4176fe0e9b34227d79e3bad070edd84bcdc2d53da223cb3a19f24b86b3ebe29376815419aedc24fb11780c4cf62a7ebac9b43eb2d04e98c801baab8b0033ecda36302f26150d22df9f886b85c74f5c12f14353cf01d19f58ce');
INSERT INTO evenkeel.phones_changes VALUES (1, 'f236ef47-2071-4302-b83f-a36aff0d5cbb', '-infinity', false, NULL, NULL, NULL, NULL);
INSERT INTO evenkeel.phones_changes VALUES (2, '029391ad-81c5-47e8-b410-0749125ac5ba', '2000-01-01 00:01:00+00', true, NULL, NULL, NULL, NULL);
INSERT INTO evenkeel.phones_numbers VALUES (13125550101, 'tracking', '1', '', '', true, '2000-01-01 00:00:00+00', 'infinity', false);
INSERT INTO evenkeel.phones_numbers VALUES (13125550102, 'tracking', '', '', '', false, '-infinity', '2000-01-01 00:00:00+00', true);
INSERT INTO evenkeel.phones_numbers VALUES (14155550101, 'anonymous', '2', '', 'b', false, '2000-01-01 00:00:00+00', '2000-01-01 01:00:00+00', false);
INSERT INTO evenkeel.phones_numbers VALUES (14155550102, 'anonymous', '', '', '', false, '-infinity', '-infinity', false);
INSERT INTO evenkeel.phones_sellers VALUES ('1', '', '\x5b36e5748f3d2f4e8c513875072449128292fe1f64d1114d092a33b2587eb0099e831510aab93600', 4906051418658219412);
INSERT INTO evenkeel.phones_sellers VALUES ('1', 'work', '\x5b36e5748fdbfb03260896f3bef84032517dd346e7dd049a4e1e1989f70d97ae6e42780ec879e061', 3939399620538801754);
INSERT INTO evenkeel.phones_sellers VALUES ('2', '', '\x5b36e5743b25477fd4452182de778f1187098c26b2247693e112983c0022c36ac40bd1b3e07ee4f6', 1068430910433257436);
INSERT INTO evenkeel.phones_store VALUES (true, '{"\\x5b36e574"}', '\xc1e49cd2db6a43c99e20dd07087a9b29b6285e3bacf07289a8a1727e76fff89e');
ALTER TABLE ONLY evenkeel.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (service, version);
ALTER TABLE ONLY evenkeel.phones_audit
    ADD CONSTRAINT phones_audit_pkey PRIMARY KEY (at, journal, seq);
ALTER TABLE ONLY evenkeel.phones_audit_sizes
    ADD CONSTRAINT phones_audit_sizes_pkey PRIMARY KEY (minute);
ALTER TABLE ONLY evenkeel.phones_busy_viewers
    ADD CONSTRAINT phones_busy_viewers_pkey PRIMARY KEY (viewer);
ALTER TABLE ONLY evenkeel.phones_calls
    ADD CONSTRAINT phones_calls_pkey PRIMARY KEY (seller, day, id);
ALTER TABLE ONLY evenkeel.phones_changes
    ADD CONSTRAINT phones_changes_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY evenkeel.phones_numbers
    ADD CONSTRAINT phones_numbers_pkey PRIMARY KEY (number);
ALTER TABLE ONLY evenkeel.phones_replicas
    ADD CONSTRAINT phones_replicas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY evenkeel.phones_sellers
    ADD CONSTRAINT phones_sellers_pkey PRIMARY KEY (seller, label);
ALTER TABLE ONLY evenkeel.phones_store
    ADD CONSTRAINT phones_store_pkey PRIMARY KEY (only_row);
CREATE INDEX phones_audit_sellers_idx ON evenkeel.phones_audit USING gin (sellers);
CREATE INDEX phones_audit_viewer_at_idx ON evenkeel.phones_audit USING btree (viewer, at);
CREATE INDEX phones_calls_day_idx ON evenkeel.phones_calls USING btree (day);
CREATE INDEX phones_numbers_item_idx ON evenkeel.phones_numbers USING btree (item);
CREATE INDEX phones_numbers_kind_until_number_idx ON evenkeel.phones_numbers USING btree (kind, until, number);
CREATE INDEX phones_numbers_seller_idx ON evenkeel.phones_numbers USING btree (seller);
CREATE INDEX phones_sellers_fingerprint_idx ON evenkeel.phones_sellers USING btree (fingerprint);
