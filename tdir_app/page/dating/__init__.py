"""The Dating tab: the queues, the evidence for each estimate, and teaching the model."""
