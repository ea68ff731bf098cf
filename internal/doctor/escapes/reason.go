package escapes

import (
	"regexp"
	"strings"
)

// A Reason is a kind of cause. Baselines store it.
type Reason string

const (
	inInterface   Reason = "interface"
	inClosure     Reason = "closure"
	returned      Reason = "returned"
	sliceGrowth   Reason = "slice-growth"
	mapGrowth     Reason = "map-growth"
	conversion    Reason = "string-conversion"
	concatenation Reason = "string-concatenation"
	unknownSize   Reason = "unknown-size"
	tooLarge      Reason = "too-large"
	sent          Reason = "channel-send"
	stored        Reason = "stored"
	argument      Reason = "argument"
	outlivesLoop  Reason = "loop"
	newChannel    Reason = "channel"
	newGoroutine  Reason = "goroutine"
	deferred      Reason = "defer"
	inLibrary     Reason = "library"
	inRuntime     Reason = "runtime"
	unexplained   Reason = "unknown"
)

var wording = map[Reason]struct{ phrase, advice string }{
	inInterface:   {"put in an interface", "use the concrete type or a type parameter, or pass a pointer that you already have"},
	inClosure:     {"captured by a closure", "make the closure once, or pass it what it needs as arguments"},
	returned:      {"returned by pointer", "return the value itself, or fill one that the caller passes in"},
	sliceGrowth:   {"a growing slice", "make it with the capacity that it needs, or use it again as s[:0]"},
	mapGrowth:     {"a growing map", "make it once with the size that it needs, and clear it to use it again"},
	conversion:    {"a string conversion", "keep the data in one form: the bytes package and the Append functions need no strings"},
	concatenation: {"a string concatenation", "append the parts to one buffer, and use that again"},
	unknownSize:   {"a size unknown at compile time", "give it a constant capacity, or keep a buffer to use again"},
	tooLarge:      {"too large for the stack", "keep one to use again, as in a sync.Pool"},
	sent:          {"sent on a channel", "send the value rather than a pointer, or have the receiver put it back in a pool"},
	stored:        {"stored in the heap", "hold it by value in what keeps it, or fill the old one again"},
	argument:      {"passed to a function that may keep it", "pass memory that is on the heap already, such as a field, or call a concrete type"},
	outlivesLoop:  {"kept past its turn of the loop", "keep a copy of the value, rather than a pointer to it"},
	newChannel:    {"a new channel", "make it once, and use it again"},
	newGoroutine:  {"a new goroutine", "hand the work to a goroutine that is running already"},
	deferred:      {"a defer in a loop", "move the loop's body into a function"},
	inLibrary:     {"allocated inside a library", "call it less often, keep what it makes, or use a form of it that appends to your buffer"},
	inRuntime:     {"the runtime's own records", "block less often, by passing work in batches"},
	unexplained:   {"no reason found", "check that this is the source that the profile was taken from"},
}

// A Cause is one way in which a line allocates.
type Cause struct {
	Reason Reason `json:"reason"`
	Text   string `json:"text"`
	Advice string `json:"advice"`
}

// because returns a cause, whose detail may be empty.
func (r Reason) because(detail string) Cause {
	cause := Cause{r, wording[r].phrase, wording[r].advice}
	if detail != "" {
		cause.Text += ": " + detail
	}
	return cause
}

// The calls of these kinds only say what was made. The reason is in a verdict.
const (
	anObject Reason = "object"
	aSlice   Reason = "slice"
	aMap     Reason = "map"
)

var callKinds = []struct {
	prefix string
	kind   Reason
}{
	{"newobject", anObject}, {"malloc", anObject}, {"makeslice", aSlice}, {"makemap", aMap},
	{"convT", inInterface}, {"growslice", sliceGrowth}, {"moveSlice", sliceGrowth}, {"mapassign", mapGrowth},
	{"slicebytetostring", conversion}, {"slicerunetostring", conversion}, {"stringtoslice", conversion}, {"intstring", conversion},
	{"concat", concatenation}, {"makechan", newChannel}, {"newproc", newGoroutine}, {"deferproc", deferred},
	{"chansend", inRuntime}, {"chanrecv", inRuntime}, {"selectgo", inRuntime}, {"typeAssert", inRuntime},
	{"interfaceSwitch", inRuntime}, {"assertE2I", inRuntime}, {"gopanic", inRuntime},
}

// kindOfCall returns "" for a function of the runtime that never allocates.
func kindOfCall(callee string) Reason {
	if callee == "deferprocStack" {
		return ""
	}
	for _, c := range callKinds {
		if strings.HasPrefix(callee, c.prefix) {
			return c.kind
		}
	}
	return ""
}

var (
	objectValue     = regexp.MustCompile(`^(&|new\(|func literal$|\.\.\. argument$|\[\].*\{\.\.\.\}$)`)
	conversionValue = regexp.MustCompile(`^(string|\(?\[\](byte|rune|uint8|int32)\)?)\(`)
)

// fits reports whether a call of that kind could have made the verdict's value.
func (v *verdict) fits(kind Reason) bool {
	isSlice := strings.HasPrefix(v.value, "make(") && !strings.HasPrefix(v.value, "make(map[")
	isMap := strings.HasPrefix(v.value, "make(") && !strings.HasPrefix(v.value, "make([") || strings.HasPrefix(v.value, "map[")
	switch kind {
	case anObject:
		return v.isVariable() || objectValue.MatchString(v.value) || v.isMethodValue()
	case aSlice:
		return isSlice
	case aMap:
		return isMap
	case inInterface:
		return !v.isVariable() && !objectValue.MatchString(v.value) && !isSlice && !isMap && !strings.HasPrefix(v.value, "append(")
	case conversion:
		return conversionValue.MatchString(v.value)
	case concatenation:
		return strings.Contains(v.value, " + ")
	}
	return false
}

// isVariable reports whether a variable was moved to the heap, and not a copy of it.
func (v *verdict) isVariable() bool {
	return len(v.steps) > 0 && v.steps[0].how != "spill" && !strings.Contains(v.value, "(")
}

// isMethodValue may also be true of a field that is put in an interface, which no call for an object makes.
func (v *verdict) isMethodValue() bool { return methodValue.MatchString(v.value) }

var methodValue = regexp.MustCompile(`^[\w.]+\.\w+$`)

// cause reads from a verdict's steps why its value, which is made on the line at, needs the heap.
func (v *verdict) cause(at place) Cause {
	value := v.name()
	if len(v.steps) == 0 {
		return stored.because(value)
	}
	if v.value == "func literal" {
		return inClosure.because("the function outlives the call, so what it captures goes to the heap")
	}
	inside := false // an interface
	for _, s := range v.steps {
		switch {
		case strings.HasPrefix(s.how, "too "):
			return tooLarge.because(value)
		case s.how == "non-constant size":
			return unknownSize.because(value)
		case s.how == "captured by a closure":
			return inClosure.because(value)
		case s.how == "send":
			return sent.because(value)
		case s.how == "return" || at.isResult(s.to):
			return returned.because(value)
		}
		inside = inside || s.how == "interface-converted"
	}
	last := v.steps[len(v.steps)-1]
	holder, isHeld := strings.CutPrefix(last.to, "{storage for ")
	switch {
	case last.how == "call parameter" && strings.HasPrefix(last.code, "append("):
		return stored.because(value + ", by " + brief(last.code))
	case last.how == "call parameter" && inside:
		return inInterface.because(value + ", for " + brief(last.code))
	case last.how == "call parameter":
		return argument.because(value + ", in " + brief(last.code))
	case isHeld && inside:
		return inInterface.because(value + ", within " + brief(strings.TrimSuffix(holder, "}")))
	case isHeld:
		return stored.because(value + ", within " + brief(strings.TrimSuffix(holder, "}")))
	case last.to == "{heap}" && inside:
		return inInterface.because(value + ", and stored in the heap by " + brief(last.code))
	case last.to != "{heap}" && at.inLoop():
		return outlivesLoop.because(value + ", in " + brief(last.to))
	}
	if strings.HasSuffix(last.code, "= "+v.value) {
		return stored.because(brief(last.code))
	}
	return stored.because(value + ", by " + brief(last.code))
}

func (v *verdict) name() string {
	if v.value == "... argument" {
		return "the slice of a variadic call's arguments"
	}
	return brief(v.value)
}

var (
	shapeArguments = regexp.MustCompile(`\[go\.shape\.(?:[^\[\]]|\[[^\[\]]*\])*\]`)
	compilersNames = strings.NewReplacer("... argument...", "…", "... argument", "…", "go.shape.", "")
	temporary      = regexp.MustCompile(`(\w+\.)?(~r\d+|\.autotmp_\d+)`)
)

// brief returns the compiler's spelling of some code, without its inner names, and cut to fit in a sentence.
func brief(code string) string {
	const most = 60
	code = compilersNames.Replace(shapeArguments.ReplaceAllString(code, "[…]"))
	code = temporary.ReplaceAllString(code, "…")
	if runes := []rune(code); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return code
}
