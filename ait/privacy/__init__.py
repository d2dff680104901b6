"""What must not leave this machine, and the masking that keeps it here."""
