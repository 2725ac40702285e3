"""Articles → concepts, keyphrases, entities, topics and the hierarchy."""
