// Package tariff is the model of the delivery service: a book of pickup
// points and prices, held in memory, and the questions that it answers.
//
// A [Builder] takes the rows of five tables, checks them, and makes a [Book]:
//
//	points   where parcels are handed in and picked up, each in an area
//	tariffs  what a provider offers, and for which parcels
//	routes   area × area → zone and days, for each tariff
//	rates    zone × weight → base price
//	fees     what is added to the base price, in order
//
// Nothing is multiplied out. A quote walks a tree of the points in view, finds
// a drop-off for each tariff that it meets, and reads one packed row of that
// tariff's routes. Points share few classes and routes share few legs, so each
// limit is checked and each price worked out once a request, however many
// points need it. Dates are judged at that moment too, which lets one book
// answer for any time.
//
// A Book never changes and is safe for concurrent use. Its queries write into
// a result that the caller owns, and allocate nothing once that has grown.
//
// Weights, lengths and money are integers. Only coordinates are floats.
package tariff
