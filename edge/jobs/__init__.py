"""Jobs: what they hold, their folders, and inspecting with them."""
