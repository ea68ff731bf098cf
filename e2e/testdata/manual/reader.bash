# Reads one page of the manual, by the script that is named for it. In each function,
# TEXT picks the first block that holds it and has not been used.
set -Eeo pipefail
ip link set lo up
export GOPROXY=off GOSUMDB=off GOBIN=$TMPDIR/bin
printed=$TMPDIR/printed
: >"$printed"

fail() {
	printf '%s\nThe last block printed:\n' "$*"
	tail -c 4000 "$printed"
	exit 1
} >&3
exec 3>&2
trap 'fail "${BASH_SOURCE[0]##*/} line $LINENO failed: $BASH_COMMAND"' ERR

# need PROGRAM... ends a page that this machine cannot run.
need() { type -P "$@" >/dev/null || { echo "one of these is missing: $*"; exit 69; }; }

# take TEXT sets $block to a file of that block, which counts as used.
take() {
	local found
	found=$(grep -lF -- "$1" "$BLOCKS"/* | sed -n 1p) || fail "no block is left that holds: $1"
	block=$TMPDIR/${found##*/}
	mv "$found" "$block"
}

# run TEXT [SED] runs a block of shell in this one. SED is for shortening a test.
run() {
	take "$1"
	[[ $block != *.console ]] || sed -ni 's/^\$ //p' "$block"
	sed -i "${2:-}" "$block"
	. "$block" >"$printed" 2>&1
}

# run_faulty TEXT is run for a block whose last command should exit 1.
run_faulty() { run "$1" '$s/$/ \&\& fail "it did not fail" || (($? == 1))/'; }

# expect REGEXP... checks what the last block printed.
expect() {
	local pattern
	for pattern; do grep -Eq -- "$pattern" "$printed" || fail "expected: $pattern"; done
}

# expect_block TEXT checks that the last block printed each line of this one.
expect_block() {
	take "$1"
	while read -r line; do grep -Fq -- "$line" "$printed" || fail "expected: $line"; done <"$block"
}

# save TEXT FILE writes a block.
save() { take "$1" && cp "$block" "$2"; }

# config TEXT [ABOVE [INDENT]] checks a block as evenkeel.yaml, or as a part of one.
config() {
	take "$1"
	{ printf '%b\n' "${2:-}" && sed "s/^/${3:-}/" "$block"; } >evenkeel.yaml
	evenkeel config check >"$printed" 2>&1
}

# skip TEXT WHY accounts for a block that cannot run here.
skip() { take "$1" && : "${2:?say why}"; }

await_port() {
	for _ in {1..1200}; do
		(: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null && return
		sleep 0.05
	done
	fail "nothing listens on $1"
}

# curl waits for a server that the line before has started, as a reader would.
curl() {
	[[ ! $* =~ 127.0.0.1:([0-9]+) ]] || await_port "${BASH_REMATCH[1]}"
	command curl --no-progress-meter "$@"
}

# serve [FLAG...] starts the server, and stop ends all that runs in the background.
serve() {
	evenkeel serve "$@" >&3 2>&3 &
	await_port 8080
}
stop() {
	kill $(jobs -p)
	wait
}

# starter fills this folder as "evenkeel init" does.
starter() { evenkeel init >/dev/null; }

# secrets NAME... exports a made-up value for each.
secrets() {
	local name
	for name; do export "$name=$name-0123456789abcdef0123456789abcdef"; done
}

# python is the one that has DuckDB.
python() { "$PARTS_PYTHON" "$@"; }
PARTS_PYTHON=${XDG_CACHE_HOME:-$HOME/.cache}/evenkeel/parts/python/bin/python

# postgres_up starts the servers as their own page says, and exports DATABASE_URL.
postgres_up() {
	need openssl pgbouncer
	. <(sed -n '/^PATH=.*postgresql/,/^export DATABASE_URL/p' "$REPO/docs/postgres.md") >"$printed" 2>&1
	await_port 6544
	disown
}

script=$REPO/e2e/testdata/manual/$PAGE.sh
[[ ! -e $script ]] || . "$script"
for left in "$BLOCKS"/*.{sh,console,yaml,sql}; do
	[[ ! -e $left ]] || fail "${script#"$REPO/"} does not use the block at line ${left##*/}"
done
