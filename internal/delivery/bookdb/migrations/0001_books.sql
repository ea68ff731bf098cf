create table evenkeel.delivery_versions (
	version      bigint primary key,
	format       integer not null,
	book         text not null,
	currency     text not null,
	timezone     text not null,
	points       bigint not null,
	tariffs      bigint not null,
	routes       bigint not null,
	rates        bigint not null,
	fees         bigint not null,
	warnings     bigint not null,
	published_at timestamptz not null default clock_timestamp(),
	published_by text not null default current_user,
	source       text not null,
	replaced     bigint -- the version that was live when this one was published
);

create table evenkeel.delivery_live (
	one     boolean primary key default true check (one),
	version bigint not null references evenkeel.delivery_versions,
	since   timestamptz not null default clock_timestamp()
);

-- The tables below have no foreign keys, which would be checked once for each row.

create table evenkeel.delivery_tariffs (
	version                bigint not null,
	provider               text not null,
	tariff                 text not null,
	currency               text not null,
	from_types             jsonb,
	to_types               jsonb,
	volumetric_divisor     numeric,
	volumetric_per_kg      numeric,
	volumetric_over_litres numeric,
	min_weight_kg          numeric,
	max_weight_kg          numeric,
	max_value              numeric,
	max_length_cm          numeric,
	max_width_cm           numeric,
	max_height_cm          numeric,
	max_sum_cm             numeric,
	max_girth_cm           numeric,
	max_long_plus_short_cm numeric,
	active_from            timestamptz,
	active_until           timestamptz,
	source_file            text not null,
	source_line            integer not null
);

create table evenkeel.delivery_points (
	version                bigint not null,
	provider               text not null,
	id                     text not null,
	lat                    double precision not null,
	lon                    double precision not null,
	area                   text,
	name                   text,
	address                text,
	type                   text,
	country                text,
	sends                  boolean not null,
	receives               boolean not null,
	extra                  jsonb,
	min_weight_kg          numeric,
	max_weight_kg          numeric,
	max_value              numeric,
	max_length_cm          numeric,
	max_width_cm           numeric,
	max_height_cm          numeric,
	max_sum_cm             numeric,
	max_girth_cm           numeric,
	max_long_plus_short_cm numeric,
	active_from            timestamptz,
	active_until           timestamptz,
	source_file            text not null,
	source_line            integer not null
);

create table evenkeel.delivery_rates (
	version       bigint not null,
	provider      text not null,
	tariff        text not null,
	zone          text not null,
	up_to_kg      numeric not null,
	price         numeric not null,
	extra_price   numeric,
	extra_step_kg numeric,
	active_from   timestamptz,
	active_until  timestamptz,
	source_file   text not null,
	source_line   integer not null
);

create table evenkeel.delivery_fees (
	version        bigint not null,
	ordinal        integer not null,
	provider       text not null,
	tariff         text not null,
	name           text not null,
	amount         numeric not null,
	percent        numeric not null,
	of             text not null,
	min            numeric,
	zone           text,
	over_kg        numeric,
	over_length_cm numeric,
	over_litres    numeric,
	active_from    timestamptz,
	active_until   timestamptz,
	source_file    text not null,
	source_line    integer not null
);

create table evenkeel.delivery_routes (
	version      bigint not null,
	provider     text not null,
	tariff       text not null,
	from_area    text not null,
	to_area      text not null,
	zone         text not null,
	min_days     integer,
	max_days     integer,
	active_from  timestamptz,
	active_until timestamptz
);

-- The routes from an area that has very many: a cell of delivery_legs for each number
-- in delivery_areas, in width bytes, the lowest first. Cell 0 is no route.
create table evenkeel.delivery_matrices (
	version   bigint not null,
	provider  text not null,
	tariff    text not null,
	from_area text not null,
	width     smallint not null,
	cells     bytea not null
) with (toast_tuple_target = 8160);
alter table evenkeel.delivery_matrices alter cells set storage external; -- not compressed, since the view reads them byte by byte

create table evenkeel.delivery_areas (
	version  bigint not null,
	provider text not null,
	number   integer not null,
	area     text not null
);

create table evenkeel.delivery_legs (
	version      bigint not null,
	provider     text not null,
	tariff       text not null,
	cell         integer not null,
	zone         text not null,
	min_days     integer,
	max_days     integer,
	active_from  timestamptz,
	active_until timestamptz
);

create index on evenkeel.delivery_tariffs (version);
create index on evenkeel.delivery_points (version, provider, id);
create index on evenkeel.delivery_rates (version, provider, tariff, zone);
create index on evenkeel.delivery_fees (version);
create index on evenkeel.delivery_routes (version, provider, tariff, from_area);
create index on evenkeel.delivery_matrices (version, provider, tariff, from_area);
create index on evenkeel.delivery_areas (version, provider, area);
create index on evenkeel.delivery_legs (version, provider, tariff, cell);

create view evenkeel.delivery_all_routes as
	select * from evenkeel.delivery_routes
	union all
	select m.version, m.provider, m.tariff, m.from_area, a.area, l.zone, l.min_days, l.max_days, l.active_from, l.active_until
	from evenkeel.delivery_matrices m
	join evenkeel.delivery_areas a on (a.version, a.provider) = (m.version, m.provider)
	cross join lateral (
		select * from evenkeel.delivery_legs
		where (version, provider, tariff) = (m.version, m.provider, m.tariff)
			and cell = get_byte(m.cells, a.number * m.width)
				+ case when m.width > 1 then get_byte(m.cells, a.number * m.width + 1) << 8 else 0 end
				+ case when m.width > 2 then get_byte(m.cells, a.number * m.width + 2) << 16 else 0 end
				+ case when m.width > 3 then get_byte(m.cells, a.number * m.width + 3) << 24 else 0 end
		offset 0 -- or the planner may try every leg against every cell
	) l;

create view evenkeel.delivery_live_tariffs as
	select * from evenkeel.delivery_tariffs where version = (select version from evenkeel.delivery_live);
create view evenkeel.delivery_live_points as
	select * from evenkeel.delivery_points where version = (select version from evenkeel.delivery_live);
create view evenkeel.delivery_live_rates as
	select * from evenkeel.delivery_rates where version = (select version from evenkeel.delivery_live);
create view evenkeel.delivery_live_fees as
	select * from evenkeel.delivery_fees where version = (select version from evenkeel.delivery_live);
create view evenkeel.delivery_live_routes as
	select * from evenkeel.delivery_all_routes where version = (select version from evenkeel.delivery_live);
