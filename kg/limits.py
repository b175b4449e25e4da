"""The largest input that `Memory` takes. Each is set above what real use brings."""

ID_CHARACTERS = 256
MESSAGE_CHARACTERS = 2_000_000
BATCH_CHARACTERS = 50_000_000
BATCH_MESSAGES = 100_000
PHRASE_CHARACTERS = 2_000
"""A subject, predicate, object, name or label."""
PATH_CHARACTERS = 4_096
QUERY_CHARACTERS = 100_000
STATE_CHARACTERS = 10_000_000
"""A checkpoint's state, as JSON."""
STATE_DEPTH = 100
YEARS = range(1000, 9000)
"""Leaves room for date arithmetic on either side."""
