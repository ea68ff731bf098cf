need git
mkdir examples
cp -r "$REPO/examples/record" examples
git init -q . && git add . && git -c user.name=reader -c user.email=reader@localhost commit -qm schema
run 'record encode'
expect '"title":'
skip '-worlds' "these are the package's own tests, run for longer"
