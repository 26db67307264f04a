//! Values on stdin, in the real sandbox.
