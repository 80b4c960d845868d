"""From matchings to figures: scores, significance and the impact of rules."""
