"""All that an agent shadow can do: read through ait's filter and masks, and report."""
