fn main() -> std::process::ExitCode {
    shellkeep::cli::main()
}
