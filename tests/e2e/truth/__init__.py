"""The truth table: each real agent is driven through the same scenes, and its row is compared with what is so.

To add an agent, describe it in a file of its own in `agents/`.
"""
