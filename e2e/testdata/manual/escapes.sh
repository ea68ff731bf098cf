go mod init example.com/shop 2>/dev/null
mkdir cart
save 'package cart' cart/cart_test.go
run '--bench Labels'
expect 'cart_test.go:11  labels  2112 B/op  5 allocs/op' 'why:  a growing slice' 'cart_test.go:10  labels  400 B/op  50 allocs/op'
run '--profile allocs.pprof'
expect 'why:  a string concatenation'
run '--save-baseline'
expect 'no new allocation'
