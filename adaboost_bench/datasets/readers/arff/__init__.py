"""ARFF, the format of Weka and OpenML, and KEEL's variant of it."""
