//! Times whole hook processes, interleaved with `/bin/true`. `tests/bench` builds and runs it.
//!
//! Usage: bench SHIPPED_BINARY CARGO_BINARY [PEER_COMMAND_LINE]...

#[cfg(unix)]
#[path = "../bench/mod.rs"]
mod bench;

fn main() {
    #[cfg(unix)]
    bench::run(&std::env::args().skip(1).collect::<Vec<_>>());
}
