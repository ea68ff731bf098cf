package table

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The months in English, Russian, German, French, Spanish, Italian, Portuguese and Dutch.
var monthWords = wordIndex("",
	"january jan январь января янв januar jänner jän janvier janv enero ene gennaio gen janeiro januari",
	"february feb февраль февраля фев февр februar février fevrier févr fevr fév febrero febbraio fevereiro fev februari",
	"march mar март марта мар märz maerz mär mrz mars marzo março maart mrt",
	"april apr апрель апреля апр avril avr abril abr aprile",
	"may май мая mai mayo maggio mag maio mei",
	"june jun июнь июня июн juni juin junio giugno giu junho",
	"july jul июль июля июл juli juillet juil julio luglio lug julho",
	"august aug август августа авг août aout agosto ago augustus",
	"september sep sept сентябрь сентября сен сент septembre septiembre setiembre settembre set setembro",
	"october oct октябрь октября окт oktober okt octobre octubre ottobre ott outubro out",
	"november nov ноябрь ноября ноя нояб novembre noviembre novembro",
	"december dec декабрь декабря дек dezember dez décembre decembre déc diciembre dic dicembre dezembro",
)

// The weekdays in English, Russian, German, French and Spanish.
var weekdayWords = wordIndex("",
	"monday mon понедельник пн montag mo lundi lun lunes",
	"tuesday tue tues вторник вт dienstag di mardi martes",
	"wednesday wed среда ср mittwoch mi mercredi mer miércoles miercoles mié",
	"thursday thu thur thurs четверг чт donnerstag do jeudi jeu jueves jue",
	"friday fri пятница пт freitag fr vendredi ven viernes vie",
	"saturday sat суббота сб samstag sonnabend sa samedi sam sábado sabado sáb",
	"sunday sun воскресенье вс sonntag so dimanche dim domingo dom",
)

// fillerWords may stand in a date, and change nothing.
var fillerWords = wordIndex("st nd rd th the of at г год года го в den um uhr er le à de del o a las 年 月 日 년 월 일")

var boolWords = wordIndex(
	`no n false f 0 0.0 0,0 off - – — − ✗ ✘ ❌ ☐
	нет н ложь ні хибність nein falsch non faux falso não nao nee onwaar nie fałsz
	ne nepravda nej falskt nei usann ei epätosi väär nē hayır yanlış nem hamis 否 いいえ`,
	`yes y true t 1 1.0 1,0 on + x х × ✓ ✔ ✅ ☑
	да д есть истина так істина ja j wahr oui vrai sí si sì verdadero vero sim verdadeiro waar tak prawda
	ano pravda sant sann kyllä tosi jah tõene jā taip evet doğru igen igaz 是 はい`,
)

// wordIndex maps each word to the index of the list that holds it.
func wordIndex(lists ...string) map[string]int {
	index := make(map[string]int)
	for i, list := range lists {
		for word := range strings.FieldsSeq(list) {
			index[word] = i
		}
	}
	return index
}

// foldWords prepares a cell for look-up in a wordIndex.
func foldWords(cell string) string {
	return strings.ToLower(norm.NFKC.String(strings.TrimPrefix(trim(dropInvisible(cell)), "'")))
}
