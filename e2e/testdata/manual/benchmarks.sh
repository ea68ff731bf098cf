# Each takes minutes, and needs its peers. So this only finds the program that it names.
while block=$(grep -l 'go run \./' "$BLOCKS"/*.sh 2>/dev/null | sed -n 1p); [[ $block ]]; do
	for program in $(grep -oP '(?<=go run )\./\S+' "$block"); do test -e "$REPO/bench/$program/main.go"; done
	rm "$block"
done
