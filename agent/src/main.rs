fn main() -> std::process::ExitCode {
    maisecrets::main()
}
