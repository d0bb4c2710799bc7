"""Times every feature of the sparse linear algebra beside the other libraries that offer it."""
