package check

import "github.com/evenkeel-go/evenkeel/internal/load"

func judgeMemory(facts *Facts, opts *Options) *Finding {
	s := facts.Storage
	if s == nil {
		return unread(facts.storageErr, "The sizes of tables and indexes")
	}
	total := s.Tables + s.Indexes
	f := new(Finding).show("tables take %s and indexes %s", size(s.Tables), size(s.Indexes))
	if total <= s.SharedBuffers {
		return f.say(OK, "Tables and indexes fit in memory: %s, in shared_buffers of %s.", size(total), size(s.SharedBuffers))
	}

	// PostgreSQL cannot tell how much memory its machine has.
	memory, source := opts.Memory, "--memory"
	if memory == 0 {
		memory, source = max(s.EffectiveCache, s.SharedBuffers), "effective_cache_size"
	}
	guessed := opts.Memory == 0 && s.CacheIsDefault
	f.show("shared_buffers is %s, and %s is %s", size(s.SharedBuffers), source, size(memory))
	missed := float64(s.Reads) / float64(max(s.Hits+s.Reads, 1))
	f.show("%s of the blocks asked for were not in shared_buffers, since the statistics were reset", load.FormatShare(missed))
	for _, r := range s.Largest {
		kind := "table"
		if r.Index {
			kind = "index"
		}
		f.show("%s %s takes %s", kind, r.Name, size(r.Bytes))
	}

	const oftenMissed, enoughBlocks = 0.1, 100_000
	const shrink = "Add memory, drop indexes that are not used, or move old rows out."
	switch {
	case guessed:
		return f.say(Warning, "Tables and indexes do not fit in shared_buffers: %s against %s. Whether the system's cache holds the rest is not known, since effective_cache_size was never set.", size(total), size(s.SharedBuffers)).
			mend("Give the machine's memory with --memory. It is usual to set shared_buffers to a quarter of it, and effective_cache_size to three quarters.")
	case total <= memory:
		return f.say(OK, "Tables and indexes fit in memory, with the system's cache: %s of %s.", size(total), size(memory))
	case missed >= oftenMissed && s.Hits+s.Reads >= enoughBlocks:
		return f.say(Failed, "Tables and indexes do not fit in memory, and queries often read past it: %s against %s.", size(total), size(memory)).mend(shrink)
	case s.Indexes > memory:
		return f.say(Warning, "Tables and indexes do not fit in memory, nor do the indexes alone: %s against %s.", size(total), size(memory)).mend(shrink)
	}
	return f.say(Warning, "Tables and indexes do not fit in memory, though the indexes alone would: %s against %s.", size(total), size(memory)).
		mend("That is harmless while queries keep to a part that fits. Otherwise: " + shrink)
}
