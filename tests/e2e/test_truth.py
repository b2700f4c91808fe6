"""The truth table: three tests for each description in truth/agents."""

import importlib
from pathlib import Path

from truth import script, spending, words


def make_test(name, sitting, suffix):
    described = importlib.import_module(f"truth.agents.{name}").DESCRIPTION
    members = {"name": name, "described": described, "test_table": sitting.play_all, "__module__": __name__}
    return type(name + suffix, (sitting,), members)


for path in Path(__file__).parent.glob("truth/agents/*.py"):
    globals()[path.stem] = make_test(path.stem, script.Script, "")
    globals()[f"{path.stem}_words"] = make_test(path.stem, words.Words, "_words")
    globals()[f"{path.stem}_spending"] = make_test(path.stem, spending.Spending, "_spending")
