"""Reading any agent's transcript into events that know no vendor."""
