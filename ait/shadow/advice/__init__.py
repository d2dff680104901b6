"""What the user does with advice: forwards it, spins it off, or reads it later."""
