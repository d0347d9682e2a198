"""The joint intent and slot model of Kim et al., "Modeling with RNNs for Open Vocabulary Slots"."""
