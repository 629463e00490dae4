"""Reading what a student uploaded: archives, notebooks, and which file has the answers."""
