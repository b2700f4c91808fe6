"""The truth table: a test for each description in truth/agents."""

import importlib
from pathlib import Path

from truth import script


def make_test(name):
    described = importlib.import_module(f"truth.agents.{name}").DESCRIPTION
    members = {"name": name, "described": described, "test_table": script.Script.play_all, "__module__": __name__}
    return type(name, (script.Script,), members)


globals().update({path.stem: make_test(path.stem) for path in Path(__file__).parent.glob("truth/agents/*.py")})
