"""One module for each LMS: its download, its gradebook, and how it takes feedback back."""
