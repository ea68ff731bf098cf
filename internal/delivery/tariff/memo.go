package tariff

// A memo is a table of answers that can be forgotten all at once, in constant
// time: an answer counts only if it carries the current round.
type memo[T any] struct {
	round   uint32
	answers []answer[T]
}

type answer[T any] struct {
	round uint32
	value T
}

// reset forgets every answer, and makes room for n questions.
func (m *memo[T]) reset(n int) {
	if m.round++; m.round == 0 || len(m.answers) < n {
		*m = memo[T]{round: 1, answers: make([]answer[T], n)}
	}
}

// peek returns an answer if it is known, or else unknown.
func (m *memo[T]) peek(question int, unknown T) T {
	if a := &m.answers[question]; a.round == m.round {
		return a.value
	}
	return unknown
}

// slot returns the place of an answer. If it is not known, the caller fills it.
func (m *memo[T]) slot(question int) (value *T, known bool) {
	a := &m.answers[question]
	known, a.round = a.round == m.round, m.round
	return &a.value, known
}
