"""The data model, the journal, entity resolution, the fold and the Kùzu graph. Private."""
