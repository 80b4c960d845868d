"""What every stage shares: texts, spans, sources and findings."""
