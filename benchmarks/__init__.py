"""Times whole processes side by side. Run it with `make benchmark`."""
