"""The work behind `Memory`, one module to a part of the API."""
