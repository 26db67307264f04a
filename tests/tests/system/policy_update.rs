//! `policy update` against a real web server.
