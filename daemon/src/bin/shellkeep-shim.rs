fn main() -> std::process::ExitCode {
    shellkeep_link::main()
}
