"""The uses of a dependency's headers in the user's C, C++ and CUDA."""
