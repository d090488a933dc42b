"""Results on disk: draws in chunks, tables, and the folder that keeps them safe."""
