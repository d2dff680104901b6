"""The kinds of evidence that tie a pane to its transcript."""
