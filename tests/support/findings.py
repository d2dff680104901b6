from ait.store.records import Update


def find(store, agent, *findings):
    """Store these as all that the checks find, with no transcript behind them."""
    assert store.records.save(agent, store.records.open(agent).revision, Update(findings=findings))
