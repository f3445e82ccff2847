package catalog

func formulaEntries() []entry { return nil }
