need git
export EVENKEEL_CLONE=$REPO EVENKEEL_GIT=file://$TMPDIR/evenkeel.git
# The reader's own git settings and module cache are left alone.
export GIT_CONFIG_GLOBAL=$TMPDIR/gitconfig
git config --global user.name reader
git config --global user.email reader@example.com
git init -q --bare -b main "$TMPDIR/evenkeel.git"
git -C "$REPO" --git-dir "$TMPDIR/evenkeel.git" --work-tree . add -A
git -C "$REPO" --git-dir "$TMPDIR/evenkeel.git" --work-tree . commit -qm all

(cd "$REPO" && run 'go install ./cmd/evenkeel')
"$GOBIN/evenkeel" version

GOPROXY=file://$(go env GOMODCACHE)/cache/download
export GOMODCACHE=$TMPDIR/modules GOFLAGS=-modcacherw
run 'insteadOf' 's/go install/& -n/' # which resolves all, and compiles nothing again
expect 'cmd/evenkeel'

for way in 'go get' 'go mod edit'; do
	cd "$(mktemp -d)"
	go mod init example.com/shop 2>/dev/null
	echo 'package main; import "github.com/evenkeel-go/evenkeel/cache"; func main() { _, err := cache.New[int, int](cache.Options{MaxEntries: 9}); println(err == nil) }' >main.go
	run "$way" 's/go mod tidy/& -e/' # the cache may lack what only the dependencies' tests import
	go run . 2>"$printed"
	expect '^true$'
done
skip 'release/build' 'it compiles everything six times'
