"""`agent`: it plans, calls tools, reflects, is verified, and remembers its users."""
