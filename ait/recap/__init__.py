"""What agents were asked, and what they did and verified, from their records and git. No model is called."""
