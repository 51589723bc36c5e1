"""The other tools, a module each. `install` fetches them."""
