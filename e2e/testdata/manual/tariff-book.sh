starter
cp -r tariffs tariffs-next
cd tariffs-next
save 'version: 1' book.yaml
printf 'Code,City,lat,lon,Max kg,Contract no\n1,North,59.4,24.7,30,a\n2,South,58.4,26.7,30,b\n' >heron-offices.csv
echo 'heron,parcel,EUR,,,' >>tariffs.csv
cp "$REPO/e2e/testdata/manual/heron-2027.xlsx" .
cd ..
run 'delivery diff'
expect heron

mkdir grids
cp tariffs/{points,tariffs}.csv grids
save 'from_area,North' grids/routes.csv
save 'up_to_kg,A,B' grids/rates.csv
sed -i /locker,EUR/d grids/tariffs.csv
evenkeel delivery check grids >"$printed"
