"""What opens over a screen: pagers, questions, choosers, the picker and the help."""
