class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        """Put `item` on top."""
        self.items.append(item)

    def pop(self):
        """Remove and return the top item. Raises IndexError if there is none."""
        return self.items.pop()
