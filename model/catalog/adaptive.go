package catalog

func adaptiveEntries() []entry { return nil }
