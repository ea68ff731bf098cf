starter
printf 'user,phone\n42,(202) 555-0143\n' >sellers.csv
printf 'user,number,kind\n42,(202) 555-0188,tracking\n' >leases.csv
run 'phones import'
run 'phones backup'
test -s monday.backup
