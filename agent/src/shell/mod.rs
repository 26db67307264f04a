//! Turns text into the commands that it would run. Only this module knows the parser.
