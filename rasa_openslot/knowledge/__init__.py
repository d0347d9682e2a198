"""Reading, indexing and watching knowledge bases, and the nouns of WordNet."""
