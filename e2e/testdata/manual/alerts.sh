need promtool
cd "$REPO"
run 'promtool test rules'
expect SUCCESS
