"""The parts of `CarryoverPolicy` that speak to Rasa."""
