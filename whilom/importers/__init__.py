"""Reading chat histories as people have them."""
