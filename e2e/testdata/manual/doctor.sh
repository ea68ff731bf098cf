shorter='s/12s/4s/; s/--save [a-z]*.zip/--seconds 3 &/'
start() {
	go build -o shop main.go
	./shop &
	await_port 6060
}
save 'package main' main.go
start
run 'before.zip' "$shorter"
expect 'lock-contention' 'main.go:18'
stop

take 'known :='
sed -i -e "/^func price/,/^}/d" main.go
cat "$block" >>main.go
start
run 'doctor compare' "$shorter"
expect 'The mend worked' 'p99 '
