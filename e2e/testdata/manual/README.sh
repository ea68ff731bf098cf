skip 'go test' 'TestDemo runs the first, and this is the second'
run 'evenkeel init' '/go install/d' # install.sh runs that
expect '"id":"903"'
run 'evenkeel doctor' 's#6060/items#8080/openapi.json#; s/5000 --duration 30s/50 --duration 1s/; s/50ms/30s/; s/6060 /3366 --seconds 1 /'
expect 'goroutines'
take 'insteadOf' # and those, if they are the same
while read -r line; do grep -Fq -- "${line%%  *}" "$REPO/docs/install.md"; done <"$block"
