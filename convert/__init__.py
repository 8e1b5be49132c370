"""The toolchain: renders training data, trains the models and quantises them."""
