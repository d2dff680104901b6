"""One review, from the order to the store: its evidence, the prompt made of that, and the model's answer."""
