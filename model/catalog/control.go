package catalog

func controlEntries() []entry { return nil }
