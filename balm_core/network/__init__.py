"""The torch definition of the model, which is the only one: encoder, pooling, bridge and decoder."""
