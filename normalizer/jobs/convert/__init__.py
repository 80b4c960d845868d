"""Write annotations in another format, or strip them."""
