"""The code behind `whilom bench`. Private."""
