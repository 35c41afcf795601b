"""`foto serve`: a bench for coding, on which every change is saved at once. Its page is the viewer."""
